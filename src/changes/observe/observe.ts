import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isLocked, tryLock } from '../../common/lock';
import { nameInside } from '../../files/paths';
import type { Reader } from '../../files/types';
import { createSetId, record } from '../commit';
import { describeChanges } from '../describe';
import type { FileDiff } from '../file-diff';
import type { ChangeSet, Observation, Origin } from '../journal/entries';
import type { TrackedFolder } from '../journal/tracked-folder';
import { isFile, isIdentical, listParents, type Version } from '../journal/version';
import { attribute, type Circumstances } from './attribute';
import { compareTrees, type Differences, type OtherWrite, type Others } from './compare';
import { accountForGit, readGitStart, type GitStart } from './git-effects';
import type { Snapshots } from './snapshots';
import { stamp, tryStat } from './scan';
import { isPartial, loadTree, type Tree } from './tree';

const MAX_LISTED_FILES = 20;

export interface Observed {
  files: FileDiff[];
  count: number;
  uncovered: string[];
  unknown: boolean;
}

/** Watches one workspace folder for as long as one command runs. */
export class FolderObserver {
  private readonly id = createSetId();
  private readonly others: Others = { writes: new Map(), paths: new Set() };
  private readonly releases: (() => void)[] = [];
  private before?: Tree;
  private named = new Map<string, unknown>();
  private git: GitStart = {};
  private startedBeside = false;
  private hasEnded = false;

  constructor(
    private readonly folder: TrackedFolder,
    private readonly snapshots: Snapshots,
    private readonly reader: Reader,
    private readonly origin: Origin,
  ) {}

  /** Once it resolves, the folder can be put back as it is now, even after a crash. */
  async start(named: readonly string[]): Promise<void> {
    const { folder, snapshots, id } = this;
    const { journal } = folder;
    this.listenToOthers();
    this.git = await readGitStart(folder);
    const found = await snapshots.takeBefore(folder.root, this.reader, named);
    this.before = found.tree;
    // The scan does not enter an excluded folder, so what the command names there is looked at alone.
    const hidden = named.filter((path) =>
      listParents(path).some((up) => found.tree.get(up)?.excluded),
    );
    this.named = new Map(hidden.map((path) => [path, this.stampFile(path)]));
    await journal.lock(async () => {
      const marker = getMarker(folder, id);
      mkdirSync(marker, { recursive: true });
      this.releases.push(tryLock(marker)!, () => rmSync(marker, { recursive: true, force: true }));
      const tree = await snapshots.store(found.tree);
      const observation = { id, ...this.origin, tree, git: this.git.position };
      this.startedBeside = this.isBesideAnother();
      await folder.append({ type: 'observe', observation });
    });
  }

  async finish(circumstances: Circumstances & { hasJob?: true }): Promise<Observed> {
    const { folder, before, id } = this;
    this.hasEnded = true;
    const after = before && (await this.snapshots.takeAfter(folder.root, this.reader, before));
    const unknown = !before || isPartial(before);
    return folder.journal.lock(async () => {
      const { uncovered, ...found }: Differences =
        before && after
          ? compareTrees(before, after.tree, this.others)
          : { changes: [], uncovered: [] };
      for (const [path, old] of this.named)
        if (!isDeepStrictEqual(old, this.stampFile(path))) uncovered.push(path);
      const { git, changes: own } = await accountForGit(folder, this.git, found.changes);
      const { hasJob, doubt = this.isBesideAnother() ? 'command' : undefined } = circumstances;
      const changes =
        before && after ? attribute(own, before, after, { ...circumstances, doubt }) : [];
      const { head } = this.git.position ?? {};
      const cause = { ...this.origin, id, by: 'command' as const, head, uncovered, hasJob, git };
      await record(folder, { ...cause, ...(unknown && { unknown }) }, changes);
      return {
        ...(await describeChanges(folder, changes, MAX_LISTED_FILES)),
        uncovered: uncovered.map((path) => folder.locate(path).shown),
        unknown,
      };
    });
  }

  dispose(): void {
    for (const release of this.releases.splice(0)) release();
  }

  /** One of the two did not wait for its turn, or is in a window with an earlier Loupe. */
  private isBesideAnother(): boolean {
    return (
      this.startedBeside || [...this.folder.state.observations.keys()].some((id) => id !== this.id)
    );
  }

  private stampFile(path: string) {
    const stats = tryStat(this.folder.locate(path).real);
    return stats && (stats.isDirectory() || stamp(stats));
  }

  private listenToOthers() {
    const { folder, others } = this;
    const add = (path: string, before: Version, after?: Version): OtherWrite => {
      const write = { before, after, isLate: this.hasEnded };
      others.writes.set(path, [...(others.writes.get(path) ?? []), write]);
      return write;
    };
    const onDone = ({ by, changes }: ChangeSet) => {
      for (const { path, before, after } of by === 'command' ? [] : changes) {
        const isOnDisk = !(isFile(after) && after.isText) && !isIdentical(before, after);
        // A language server's edit has been seen already, as a save.
        const saved = others.writes.get(path)?.at(-1)?.after;
        if (isOnDisk && !(saved && isIdentical(saved, after))) add(path, before, after);
      }
    };
    folder.journal.on('done', onDone);
    const toVersion = (bytes?: Uint8Array) => (bytes ? folder.stage(bytes) : null);
    const stopWatching = folder.editor.watchUser({
      onSave(real, before) {
        const path = nameInside(folder.root.real, real);
        const write = path && add(path, toVersion(before));
        return (after) => void (write && (write.after = toVersion(after)));
      },
      onFileOperation: (real) => others.paths.add(nameInside(folder.root.real, real) ?? ''),
    });
    this.releases.push(stopWatching, () => folder.journal.off('done', onDone));
  }
}

/** The commands that were running in a window which has died. */
export function listAbandoned(folder: TrackedFolder): Observation[] {
  const all = [...folder.state.observations.values()];
  return all.filter(({ id }) => !isLocked(getMarker(folder, id)));
}

/** Records what has changed since such a command began. Anyone may have written in that time. */
export async function settleCommand(
  folder: TrackedFolder,
  snapshots: Snapshots,
  reader: Reader,
  { tree, git: position, ...origin }: Observation,
): Promise<void> {
  const { journal } = folder;
  const before = await journal.lock(() => loadTree(journal.archive, tree)).catch(() => undefined);
  const after = before && (await snapshots.takeAfter(folder.root, reader, before));
  await journal.lock(async () => {
    // Another window may have been quicker.
    if (!folder.state.observations.has(origin.id)) return;
    const { uncovered, ...found }: Differences =
      before && after
        ? compareTrees(before, after.tree, { writes: new Map(), paths: new Set() })
        : { changes: [], uncovered: [] };
    const { git, changes: own } = await accountForGit(folder, { position }, found.changes);
    const circumstances = { startedAt: 0, endedAt: Date.now(), doubt: 'crash' as const };
    const changes = before && after ? attribute(own, before, after, circumstances) : [];
    const cause = { ...origin, by: 'command' as const, head: position?.head, uncovered, git };
    const unknown = !before || isPartial(before);
    await record(folder, { ...cause, ...(unknown && { unknown }) }, changes);
    rmSync(getMarker(folder, origin.id), { recursive: true, force: true });
  });
}

/** Holds the lock that shows that the command's window lives. */
function getMarker({ journal }: TrackedFolder, id: string): string {
  return join(journal.folder, 'commands', id);
}
