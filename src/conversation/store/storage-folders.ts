import { hash } from 'node:crypto';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { SavedFile } from './saved-file';

/** What `workspace.json` says of the storage folder that it is in. */
interface WorkspaceRecord {
  /** `id` stays the same when the folder is moved or renamed on its disk. */
  folders: { path: string; id?: string }[];
  /** The keys under which these folders were stored before they moved. */
  formerKeys: string[];
}

export interface OtherWorkspace {
  storage: string;
  /** Empty if that was not recorded. */
  paths: string[];
}

/** One key for a workspace, however its path is spelled where case does not count. */
export function getWorkspaceKey(path: string, platform = process.platform): string {
  const canonical = platform === 'win32' ? path.replaceAll('\\', '/').toLowerCase() : path;
  const bare = canonical.normalize().replace(/(?<=.)\/+$/, '');
  return hash('sha256', bare).slice(0, 16);
}

/** The storage of every workspace, as one window sees it. It writes only to its `own`. */
export class StorageFolders {
  readonly own: string;

  /** `path` is that of the workspace file, or else of the first folder. */
  constructor(
    private readonly root: string,
    path: string,
    private readonly listFolders: () => string[],
  ) {
    this.own = join(root, getWorkspaceKey(path));
  }

  /** Lets the window's folders find this storage from other workspaces, and after a move. */
  record(adopted?: string): void {
    const moved = this.listOthers().filter(
      (storage) => storage === adopted || this.hasMovedHere(storage),
    );
    const formerKeys = [this.own, ...moved].flatMap(
      (storage) => readRecord(storage)?.formerKeys ?? [],
    );
    new SavedFile<WorkspaceRecord>(join(this.own, 'workspace.json')).write({
      folders: this.listFolders().map((path) => ({ path, id: identify(path) })),
      formerKeys: [...new Set([...formerKeys, ...moved.map((storage) => basename(storage))])],
    });
  }

  /** Takes in the history and notes of a workspace whose folders are gone. */
  adoptIfOrphaned(storage: string): void {
    const folders = readRecord(storage)?.folders ?? [];
    if (folders.length > 0 && !folders.some(({ path }) => existsSync(path))) this.record(storage);
  }

  /** Its own first, then those of the workspaces that hold, or held, one of its folders. */
  listRelated(): string[] {
    const keys = new Set(this.listFolders().map((path) => getWorkspaceKey(path)));
    const sharing = this.listOthers().filter(
      (storage) =>
        keys.has(basename(storage)) ||
        readRecord(storage)?.folders.some(({ path }) => keys.has(getWorkspaceKey(path))) ||
        this.hasMovedHere(storage),
    );
    const direct = [this.own, ...sharing];
    const former = direct.flatMap((storage) => readRecord(storage)?.formerKeys ?? []);
    return [...new Set([...direct, ...former.map((key) => join(this.root, key))])];
  }

  listUnrelated(): OtherWorkspace[] {
    const related = this.listRelated();
    return this.listOthers()
      .filter((storage) => !related.includes(storage))
      .map((storage) => ({
        storage,
        paths: readRecord(storage)?.folders.map(({ path }) => path) ?? [],
      }));
  }

  private listOthers(): string[] {
    const entries = existsSync(this.root) ? readdirSync(this.root, { withFileTypes: true }) : [];
    return entries
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => join(this.root, name))
      .filter((storage) => storage !== this.own);
  }

  private hasMovedHere(storage: string): boolean {
    const ids = this.listFolders().map(identify);
    const folders = readRecord(storage)?.folders ?? [];
    return folders.some(({ path, id }) => id && ids.includes(id) && !existsSync(path));
  }
}

/** Another workspace's damaged or newer record must not stop this one. */
function readRecord(storage: string): WorkspaceRecord | undefined {
  try {
    return new SavedFile<WorkspaceRecord>(join(storage, 'workspace.json')).read();
  } catch {
    return undefined;
  }
}

/** With the time of birth, since a deleted folder's inode is soon given to another. */
function identify(path: string): string | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats?.birthtimeNs ? `${stats.ino} ${stats.birthtimeNs}` : undefined;
}
