import { dirname } from 'node:path';
import * as l10n from '@vscode/l10n';
import { nameInside, realPath } from '../../files/paths';
import { Folder } from '../../files/search/folder';
import { MAX_FILE_BYTES, type Reader } from '../../files/types';
import { readGitFolder } from '../../git/git-folder';
import type { Job, ObservedChanges, Observer } from '../change';
import { shortenDiffs } from '../describe';
import type { TrackedFolder } from '../journal/tracked-folder';
import type { Doubt } from '../journal/version';
import { listOutermost } from '../journals';
import { ALONE_MS } from '../observe/attribute';
import { hadJob, markJob } from '../observe/jobs';
import { FolderObserver, type Observed } from '../observe/observe';
import { excludeByKind, tryStat } from '../observe/scan';
import { takeTurn } from '../observe/turn';
import type { WorkspaceOptions } from './options';

const MAX_NAMED = 200;
const MAX_SENTENCES = 5;
const MAX_UNCOVERED = 50;
const UNKNOWN: Observed = { files: [], count: 0, uncovered: [], unknown: true };

export function createObserver(options: WorkspaceOptions): Observer {
  const { journals, reader, origin, call } = options;
  // A folder that has been deleted has nothing to cover.
  const track = async () =>
    listOutermost(await journals.track(options)).filter(({ root }) => tryStat(root.real));
  return {
    async observe(work, named = [], findJob) {
      const releases: (() => void)[] = [];
      const observers: FolderObserver[] = [];
      try {
        // Always in one order, or two windows could wait for each other.
        const sorted = (await track()).toSorted((a, b) => (a.root.real < b.root.real ? -1 : 1));
        let hasTurn = true;
        for (const folder of sorted) {
          const release = await call.untimed(takeTurn(folder, call));
          if (release) releases.push(release);
          else hasTurn = false;
        }
        const since = Date.now();
        // Again, since the command whose turn it was may have died or made a commit.
        const folders = await track();
        for (const folder of folders) {
          const snapshots = journals.getSnapshots(folder);
          const observer = new FolderObserver(folder, snapshots, reader, origin);
          observers.push(observer);
          await observer.start(await listNamed(folder, named));
        }
        const outside = named.filter((path) => !isInside(folders, path) && tryStat(path));
        const findOther = (): Doubt | undefined => {
          if (!hasTurn) return 'command';
          if (options.wasTerminalBusy?.(since)) return 'terminal';
          return folders.some((folder) => hadJob(folder, since)) ? 'job' : undefined;
        };
        const startedAt = Date.now();
        const finish = (job?: Job) => {
          const endedAt = Date.now();
          const circumstances = {
            startedAt,
            endedAt,
            doubt: findOther() ?? (endedAt - startedAt > ALONE_MS ? 'slow' : undefined),
            tookFromOutside: outside.some((path) => !tryStat(path)),
            ...(job && { hasJob: true as const }),
          };
          if (job) for (const folder of folders) markJob(folder, job.closed);
          // A failure here must not hide the command's result. The next opening settles the record.
          return Promise.all(
            observers.map((each) => each.finish(circumstances).catch(() => UNKNOWN)),
          );
        };
        const value = await work().catch(async (error: unknown) => {
          await finish();
          throw error;
        });
        return { value, changes: summarize(await finish(findJob?.(value))) };
      } finally {
        for (const observer of observers) observer.dispose();
        for (const release of releases) release();
        await journals.trim(options);
      }
    },

    async describeCoverage(named = []) {
      const sentences: string[] = [];
      // One workspace folder may lie in another that ignores it.
      const paths = [...reader.roots.map(({ path }) => path), ...named];
      for (const folder of await track()) {
        const snapshots = journals.getSnapshots(folder);
        if (!(await snapshots.prepare(folder.root, reader))) {
          sentences.push(
            l10n.t(
              'Undo will cover only the files that this names: {0} has over {1} files or {2} MB that are not ignored.',
              folder.root.path,
              snapshots.limits.files.toLocaleString(),
              snapshots.limits.bytes / 2 ** 20,
            ),
          );
        }
        sentences.push(...(await describeNamed(options, folder, await listNamed(folder, paths))));
      }
      return sentences.slice(0, MAX_SENTENCES);
    },
  };
}

function isInside(folders: TrackedFolder[], path: string): boolean {
  const roots = folders.flatMap(({ root }) => [root.path, root.real]);
  return roots.some((root) => nameInside(root, path) !== undefined);
}

function summarize(all: Observed[]): ObservedChanges {
  const files = shortenDiffs(all.flatMap((each) => each.files));
  const more = all.reduce((sum, { count }) => sum + count, 0) - files.length;
  return {
    files,
    ...(more > 0 && { more }),
    uncovered: all.flatMap(({ uncovered }) => uncovered).slice(0, MAX_UNCOVERED),
    ...(all.some(({ unknown }) => unknown) && { unknown: true }),
  };
}

/** Those of the absolute paths that are in the folder, as its journal names them. */
async function listNamed({ root }: TrackedFolder, named: readonly string[]): Promise<string[]> {
  const inside = named.filter((path) => nameInside(root.path, path) ?? nameInside(root.real, path));
  const reals = await Promise.all(
    inside.slice(0, MAX_NAMED).map((path) => realPath(path).catch(() => path)),
  );
  return [...new Set(reals.flatMap((real) => nameInside(root.real, real) || []))];
}

async function describeNamed({ reader }: WorkspaceOptions, folder: TrackedFolder, paths: string[]) {
  if (paths.length === 0) return [];
  const isSecret = await reader.createSecretTest(folder.root);
  const top = await Folder.at(folder.root.real, '', reader.git);
  const sentences: string[] = [];
  for (const path of paths) {
    const { real, shown } = folder.locate(path);
    const stats = tryStat(real);
    // Any word may be among them, so one that names nothing counts only if it looks like a file.
    if (!stats && !/[./]/.test(path)) continue;
    const probe = stats?.isDirectory() ? `${path}/\uFFFC` : path;
    if (isSecret(path))
      sentences.push(l10n.t('Undo does not cover {0}: it is a secret file.', shown));
    else if (
      path.split('/').includes('.git') ||
      !((await top.reaches(probe)) || (await isTracked(reader, folder.root.real, real)))
    )
      sentences.push(l10n.t('Undo does not cover {0}: it is ignored.', shown));
    else if (stats && excludeByKind(stats) === 'large')
      sentences.push(
        l10n.t('Undo does not cover {0}: it is over {1} MB.', shown, MAX_FILE_BYTES / 2 ** 20),
      );
  }
  return sentences;
}

/** By the repository around the root, or by one inside it. */
async function isTracked({ git }: Reader, root: string, real: string): Promise<boolean> {
  const top = readGitFolder(dirname(real))?.top ?? root;
  const folder = nameInside(root, top) ? top : root;
  return (await git?.read(folder))?.index.has(nameInside(folder, real) ?? '') ?? false;
}
