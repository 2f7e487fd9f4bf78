import { readlinkSync, type Stats } from 'node:fs';
import { sep } from 'node:path';
import * as l10n from '@vscode/l10n';
import pLimit from 'p-limit';
import { createPacer } from '../../common/pace';
import type { Place } from '../../files/paths';
import type { Reader } from '../../files/types';
import type { Journal } from '../journal/journal';
import { describeFile, getPermissions, readContent } from '../journal/tracked-folder';
import { hashBytes, isFile, listParents, type Hash, type Version } from '../journal/version';
import { PastLimits, scan, type Limits, type Scan, type ScanOptions } from './scan';
import { diffTrees, loadTree, type Tree } from './tree';

const BATCH_BYTES = 4 * 2 ** 20;
const MAX_LAYERS = 100;
const MAX_LAYER_ENTRIES = 4_000;
const NO_LIMITS: Limits = { files: Infinity, bytes: Infinity };

/** Keeps a copy of a folder's files in its journal's archive. Only what changed is read again. */
export class Snapshots {
  private tree?: Tree;
  private stored: { tree: Tree; layers: Hash[] } = { tree: new Map(), layers: [] };
  /** The archive in which the copies of `tree` were last seen to be. */
  private archiveId?: string;
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly journal: Journal,
    readonly limits: Limits,
  ) {}

  /** While it is, the archive holds copies that no entry names yet. */
  get isCopying(): boolean {
    return this.inTurn.activeCount > 0;
  }

  /** Tells whether the folder is within the limits, and starts the first copy if so. */
  prepare(root: Place, reader: Reader): Promise<boolean> {
    const { tree, limits } = this;
    return new Promise((resolve) => {
      const work = tree
        ? scan(root, reader, { known: tree, limits, isEstimate: true })
        : this.update(root, async (known) => {
            const found = await scan(root, reader, { known, limits });
            resolve(true);
            return found;
          });
      work.then(
        () => resolve(true),
        (error) => resolve(!(error instanceof PastLimits)),
      );
    });
  }

  /** The folder as it is before a command. Past the limits, only the paths that the command names. */
  takeBefore(root: Place, reader: Reader, named: readonly string[]): Promise<Scan> {
    const ways = new Set([...named, ...named.flatMap(listParents)]);
    const isAside = (path: string) => !ways.has(path);
    const isOutside = (path: string) =>
      isAside(path) && !named.some((folder) => path.startsWith(`${folder}/`));
    return this.update(root, (known) => {
      const options = { known, limits: this.limits };
      return scan(root, reader, options)
        .catch(scanLess(root, reader, { ...options, skips: isOutside }))
        .catch(scanLess(root, reader, { known, limits: NO_LIMITS, skips: isAside }));
    });
  }

  /** As a command has left it. If that is past the limits, without what the command added. */
  takeAfter(root: Place, reader: Reader, before: Tree): Promise<Scan> {
    const options = { known: before, keepsExclusions: true, limits: this.limits };
    const rest = { ...options, limits: NO_LIMITS, skips: (path: string) => !before.has(path) };
    const list = () => scan(root, reader, options).catch(scanLess(root, reader, rest));
    return this.update(root, list, before);
  }

  private update(root: Place, list: (known: Tree) => Promise<Scan>, known?: Tree): Promise<Scan> {
    return this.inTurn(async () => {
      known ??= await this.journal.lock(() => this.recall());
      this.tree = undefined;
      const found = await list(known);
      await this.copy(root, found);
      this.tree = found.tree;
      return found;
    });
  }

  /** Stores the listing, so that it outlives a crash. The caller holds the journal's lock. */
  async store(tree: Tree): Promise<Hash[]> {
    const { archive } = this.journal;
    const { layers } = this.stored;
    const canExtend = layers.length < MAX_LAYERS && layers.every((hash) => archive.has(hash));
    const differences = diffTrees(canExtend ? this.stored.tree : new Map(), tree);
    if (differences.some(([, now]) => now && isFile(now.version) && !archive.has(now.version.blob)))
      throw new Error(l10n.t('The copy for Undo was cleared just now. Try again.'));
    const blobs = new Map<Hash, Uint8Array>();
    const pace = createPacer();
    for (let at = 0; at < differences.length; at += MAX_LAYER_ENTRIES) {
      const bytes = Buffer.from(JSON.stringify(differences.slice(at, at + MAX_LAYER_ENTRIES)));
      blobs.set(hashBytes(bytes), bytes);
      await pace();
    }
    await this.journal.append(blobs);
    this.stored = { tree, layers: [...(canExtend ? layers : []), ...blobs.keys()] };
    return this.stored.layers;
  }

  /** The last listing, less what a rewrite of the archive has dropped. */
  private async recall(): Promise<Tree> {
    const { archive, state } = this.journal;
    if (this.tree && archive.id && this.archiveId === archive.id) return this.tree;
    this.archiveId = archive.id;
    if (!this.tree) {
      const tree = await loadTree(archive, state.tree).catch(() => undefined);
      this.stored = tree ? { tree, layers: state.tree } : { tree: new Map(), layers: [] };
    }
    const entries = [...(this.tree ?? this.stored.tree)];
    return new Map(
      entries.filter(([, { version }]) => !isFile(version) || archive.has(version.blob)),
    );
  }

  private async copy(root: Place, { tree, unread }: Scan) {
    const { journal } = this;
    const pace = createPacer();
    let batch = new Map<Hash, Uint8Array>();
    let bytes = 0;
    const flush = async () => {
      const full = batch;
      [batch, bytes] = [new Map<Hash, Uint8Array>(), 0];
      if (full.size > 0) await journal.lock(() => journal.append(full));
    };
    const read = async (real: string, stats: Stats): Promise<Version> => {
      if (stats.isDirectory()) return { folder: true, mode: getPermissions(stats) };
      if (stats.isSymbolicLink()) return { link: readlinkSync(real) };
      const content = await readContent(real, stats);
      const blob = hashBytes(content);
      if (!journal.archive.has(blob)) batch.set(blob, content);
      bytes += content.length;
      return { blob, ...describeFile(stats) };
    };
    for (const [path, stats] of unread) {
      const entry = tree.get(path)!;
      try {
        entry.version = await read(root.real + sep + path, stats);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === 'ENOENT') tree.delete(path);
        else Object.assign(entry, { excluded: 'special', isFresh: true });
      }
      await (bytes >= BATCH_BYTES ? flush() : pace());
    }
    await flush();
  }
}

function scanLess(root: Place, reader: Reader, options: ScanOptions) {
  return (error: unknown): Promise<Scan> => {
    if (!(error instanceof PastLimits)) throw error;
    return scan(root, reader, options);
  };
}
