import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import * as l10n from '@vscode/l10n';
import { diffFile } from '../../changes/file-diff';
import { clip } from '../../common/clip';
import type { Place } from '../../files/paths';
import { resolveAll } from '../../files/reader';
import type { Reader } from '../../files/types';
import { Repository } from '../../git/repository';

const DIFF = [
  'diff',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--relative',
  '--ignore-submodules=dirty',
  '--submodule=short',
];
const MAX_NEW_FILES = 200;
const MAX_NAMED_CHARS = 2_000;

export interface GitChanges {
  /** Empty if nothing differs. */
  text: string;
  /** The branch that it is compared with. */
  base?: string;
}

/** The workspace against its last commit, or against where its branch began. New files count. */
export async function readGitChanges(
  reader: Reader,
  options: { scope: 'uncommitted' | 'branch'; maxChars: number; env?: NodeJS.ProcessEnv },
): Promise<GitChanges> {
  const sections: Section[] = [];
  let base: string | undefined;
  let isRepository = false;
  for (const root of await resolveAll(reader)) {
    const repository = await Repository.open(root.path, options.env);
    if (!repository) continue;
    isRepository = true;
    const start =
      options.scope === 'branch'
        ? await repository.findBase()
        : { name: undefined, commit: await repository.findHead() };
    if (!start) continue;
    base ??= start.name;
    sections.push(
      ...(await diffTracked(repository, start.commit, root, reader)),
      ...(await diffNew(repository, root, reader)),
    );
  }
  if (!isRepository) throw new Error(l10n.t('This workspace is not in a git repository.'));
  return { text: fitSections(sections, options.maxChars), base };
}

interface Section {
  name: string;
  /** Absent where it may not or cannot be shown. */
  diff?: string;
}

async function diffTracked(repository: Repository, commit: string, root: Place, reader: Reader) {
  const secret: string[] = [];
  const fields = await repository.list(...DIFF, '--name-status', '--find-renames', '-z', commit);
  for (let at = 0; at < fields.length;) {
    // A secret file stays one under its new name.
    const count = fields[at++]!.startsWith('R') ? 2 : 1;
    const names = fields.slice(at, (at += count));
    const resolving = names.map((name) => reader.resolve(join(root.path, name), { exact: true }));
    await Promise.all(resolving).catch(() => secret.push(...names));
  }
  const prefix = getPrefix(root);
  const diff = await repository.run(
    ...[...DIFF, '--find-renames', `--src-prefix=a/${prefix}`, `--dst-prefix=b/${prefix}`, commit],
    ...['--', '.', ...secret.map((name) => `:(exclude,literal)${name}`)],
  );
  return diff
    .split(/^(?=diff --git )/m)
    .filter(Boolean)
    .map((text): Section => ({
      name: / "?b\/(.*?)"?$/m.exec(text)?.[1] ?? '',
      diff: text.trimEnd(),
    }));
}

async function diffNew(repository: Repository, root: Place, reader: Reader): Promise<Section[]> {
  const sections: Section[] = [];
  for (const name of await repository.list('ls-files', '--others', '--exclude-standard', '-z')) {
    const place = await reader
      .resolve(join(root.path, name), { exact: true })
      .catch(() => undefined);
    if (!place) continue;
    const isWanted = sections.length < MAX_NEW_FILES && (await lstat(place.path)).isFile();
    const file = isWanted ? await reader.peek(place).catch(() => undefined) : undefined;
    const { shown } = place;
    const header = `diff --git a/${shown} b/${shown}\nnew file\n--- /dev/null\n+++ b/${shown}`;
    sections.push({
      name: shown,
      diff: file && `${header}\n${diffFile(shown, undefined, file.text).diff}`,
    });
  }
  return sections;
}

function getPrefix({ shown }: Place): string {
  return shown === '.' ? '' : `${shown}/`;
}

/** Whole files only. The smallest go in first, so that a lock file cannot crowd out the code. */
function fitSections(sections: Section[], maxChars: number): string {
  let room = maxChars;
  const bySize = sections.toSorted((a, b) => (a.diff?.length ?? 0) - (b.diff?.length ?? 0));
  const shown = new Set(bySize.filter(({ diff }) => diff && (room -= diff.length) >= 0));
  const rest = sections.filter((section) => !shown.has(section)).map(({ name }) => name);
  const note = `[Also changed, but too long or not text, so read them yourself: ${clip(rest.join(', '), MAX_NAMED_CHARS)}]`;
  return [
    ...sections.filter((section) => shown.has(section)).map(({ diff }) => diff),
    ...(rest.length > 0 ? [note] : []),
  ].join('\n');
}
