import type { Archive } from '../journal/archive';
import type { Hash, Version } from '../journal/version';

/** Why a path is not copied. `skipped` is for a workspace folder that is past the limits. */
export type Exclusion = 'ignored' | 'secret' | 'large' | 'special' | 'skipped';

/** The names in some of the folders inside an ignored one. */
export type Outline = [folder: string, names: string[]][];

/** What was at a path, with the figures by which a later scan knows that it still is. */
export interface TreeEntry {
  size: number;
  mtime: number;
  ctime: number;
  ino: number;
  mode: number;
  /** It had only just changed, so another change might leave the figures as they are. */
  isFresh?: true;
  version?: Version;
  excluded?: Exclusion;
  outline?: Outline;
}

/** By path from the workspace folder. An excluded folder is listed, but nothing in it. */
export type Tree = ReadonlyMap<string, TreeEntry>;

/** A tree is stored as layers, each with the entries that differ from those below it. */
export type Layer = [path: string, entry: TreeEntry | null][];

export async function loadTree(archive: Archive<unknown>, layers: readonly Hash[]): Promise<Tree> {
  const tree = new Map<string, TreeEntry>();
  for (const hash of layers) {
    const layer = JSON.parse(Buffer.from(await archive.load(hash)).toString()) as Layer;
    for (const [path, entry] of layer) {
      if (entry) tree.set(path, entry);
      else tree.delete(path);
    }
  }
  return tree;
}

/** A scan reuses the entry of what has not changed, so identity tells them apart. */
export function diffTrees(before: Tree, after: Tree): Layer {
  const layer: Layer = [];
  for (const [path, entry] of after) if (before.get(path) !== entry) layer.push([path, entry]);
  for (const path of before.keys()) if (!after.has(path)) layer.push([path, null]);
  return layer;
}

/** Whether the limits kept some of the folder out. */
export function isPartial(tree: Tree): boolean {
  for (const { excluded } of tree.values()) if (excluded === 'skipped') return true;
  return false;
}
