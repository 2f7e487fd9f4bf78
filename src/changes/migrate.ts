import { hash } from 'node:crypto';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as l10n from '@vscode/l10n';
import { tryParse } from '../common/json';
import { nameInside } from '../files/paths';
import type { Run, Summary, Unreviewed } from './journal/entries';
import { addStep } from './journal/runs';
import type { TrackedFolder } from './journal/tracked-folder';
import { listParents, type Version } from './journal/version';
import { splitRows } from './merge';
import { rebase } from './review/baseline';

/** `changes/index.json` in a conversation's folder. Texts are named by their files in `texts`. */
interface OldIndex {
  format: 1;
  entries: {
    kind: 'edit' | 'undo' | 'redo' | 'reject';
    run?: string;
    place: { real: string };
    encoding: string;
    before?: string;
    after?: string;
    createdAt?: string;
  }[];
  unreviewed: {
    place: { real: string };
    seen: string;
    base: string;
    typed: string[];
    created: boolean;
    runs?: string[];
  }[];
  folders: string[];
  expired?: string[];
}

/** A journal of format 1, which belonged to one conversation. */
export interface OldJournal {
  conversation: string;
  folder: string;
  writtenAt: number;
}

/** Oldest first, so that of a conversation and its forks, the one used last counts. */
export async function findOldJournals(parents: readonly string[]): Promise<OldJournal[]> {
  const journals: OldJournal[] = [];
  for (const parent of parents) {
    for (const conversation of await readdir(parent).catch(() => [])) {
      const folder = join(parent, conversation, 'changes');
      const index = await stat(join(folder, 'index.json')).catch(() => undefined);
      if (index) journals.push({ conversation, folder, writtenAt: index.mtimeMs });
    }
  }
  return journals.sort((a, b) => a.writtenAt - b.writtenAt);
}

/** Takes over what it says of this folder, in one append. The old journal is left as it is. */
export async function migrate(folder: TrackedFolder, old: OldJournal): Promise<void> {
  const { conversation } = old;
  const path = join(old.folder, 'index.json');
  const index = tryParse(await readFile(path, 'utf8')) as OldIndex | undefined;
  if (index?.format !== 1) throw new Error(l10n.t('The undo journal {0} cannot be read.', path));
  const load = async (id: string | undefined, encoding?: string): Promise<Version> => {
    if (id === undefined) return null;
    const text = await readFile(join(old.folder, 'texts', id), 'utf8');
    if (id.startsWith(hash('sha256', text))) return { ...folder.stageText(text), encoding };
    throw new Error(l10n.t('A stored copy in {0} is missing or damaged.', old.folder));
  };
  const toPath = (real: string) => nameInside(folder.root.real, real);
  const madeFolders = new Set(index.folders.map(toPath));

  const runs = new Map<string, Run>();
  const encodings = new Map<string, string>();
  for (const [at, { kind, run: id, place, encoding, ...entry }] of index.entries.entries()) {
    const path = toPath(place.real);
    if (!path || !id) continue;
    encodings.set(path, encoding);
    // The entries have no times, only an order.
    const time = old.writtenAt - index.entries.length + at;
    const run: Run = runs.get(id) ?? {
      run: id,
      conversation,
      changedAt: time,
      files: new Map(),
      uncovered: [],
    };
    runs.set(id, run);
    const before = await load(entry.before, encoding);
    const change = { path, before, after: await load(entry.after, encoding), at: time };
    if (kind === 'edit') addStep(run.files, change);
    const file = run.files.get(path);
    if (!file) continue;
    file.undo = kind === 'undo' ? change : undefined;
    if (kind === 'undo') run.undoneAt = time;
    if (entry.createdAt !== undefined && entry.createdAt !== place.real) file.isMovedByUser = true;
  }
  for (const run of runs.values()) addFolders(run, madeFolders);

  const review: Summary['review'] = [];
  for (const { place, typed, created, runs: ids, ...texts } of index.unreviewed) {
    const path = toPath(place.real);
    if (!path) continue;
    const seen = await load(texts.seen, encodings.get(path));
    const base = await load(texts.base, encodings.get(path));
    const isNew = created && (await folder.loadText(path, base)) === '';
    // Another conversation's changes to the file may be under review too.
    const earlier = await rebase(folder, path, folder.state.review.get(path), isNew ? null : base);
    const editors = [...runs.values()].filter(({ files }) => files.has(path)).map(({ run }) => run);
    const file: Unreviewed = {
      seen,
      base: earlier.base,
      typing: splitRows((await folder.loadText(path, seen)) ?? '').flatMap((row, start) =>
        typed.includes(row.trimEnd()) ? { start, end: start + 1, was: '' } : [],
      ),
      origins: [
        ...earlier.origins,
        ...[...new Set(ids ?? editors)].map((run) => ({ run, conversation })),
      ],
      whole: [],
    };
    review.push([path, file]);
  }
  const summary: Summary = {
    runs: [...runs.values()].map((run) => ({ ...run, files: [...run.files] })),
    rejections: [],
    review,
    expired: index.expired ?? [],
    migrated: [conversation],
  };
  await folder.append({ type: 'summary', summary });
}

/** Format 1 listed the folders made for new files, but not for which. */
function addFolders({ files, changedAt: at }: Run, made: ReadonlySet<string | undefined>): void {
  for (const [file, { steps, undo }] of [...files]) {
    if (steps[0]?.before !== null || undo) continue;
    for (const path of listParents(file).filter((parent) => made.has(parent))) {
      files.set(path, { steps: [{ path, before: null, after: { folder: true }, at }] });
    }
  }
}
