import { isProgram } from '../files/file-kinds';
import { joinShown } from '../files/paths';
import { buildTree, type Tree } from './file-tree';
import { getRole } from './roles';
import type { CodeMap } from './types';

/** One reader, with its part of the map, can cover about this many source files. */
const PART_FILES = 150;
/** What counts as a source file in a part's size. */
const WEIGHTS = { mapped: 1, unmapped: 0.5, other: 0.2, minor: 0.1 };

export interface Part {
  /** Folders and files, from the mapped folder. Each file is under exactly one path of one part. */
  paths: string[];
  /** All its files. */
  names: string[];
  weight: number;
}

/**
 * Divides a folder among at most `max` readers. A folder's own files are never separated, and
 * folders that import each other stay together as far as a part has room.
 */
export function divideFolder(names: readonly string[], map: CodeMap, max: number): Part[] {
  const roles = new Map(map.files.map(({ path, role }) => [path, role]));
  const weigh = (name: string) =>
    (roles.get(name) ?? getRole(name)) !== 'source'
      ? WEIGHTS.minor
      : roles.has(name)
        ? WEIGHTS.mapped
        : isProgram(name)
          ? WEIGHTS.unmapped
          : WEIGHTS.other;
  const isSource = (name: string) => weigh(name) >= WEIGHTS.unmapped;
  const total = names.reduce((sum, name) => sum + weigh(name), 0);
  const count = Math.min(max, Math.ceil(total / PART_FILES) || 1);
  const room = Math.max(PART_FILES, total / count);

  const cut = (tree: Tree, at: string): Part[] => {
    const children = [...(tree.children ?? [])].map(([name, child]) => ({
      child,
      path: joinShown(at, name),
    }));
    const own = children.filter(({ child }) => !child.children).map(({ path }) => path);
    const below = children.flatMap(({ child, path }) => (child.children ? cut(child, path) : []));
    const weight = own.reduce((sum, name) => sum + weigh(name), 0);
    const pieces = own.length > 0 ? [{ paths: own, names: own, weight }, ...below] : below;
    const whole = { ...join(pieces), paths: [at] };
    return whole.weight <= room || below.length === 0 ? [whole] : pieces;
  };
  const groups = groupByImports(cut(buildTree(names.toSorted()), '.'), map, 1.5 * room);

  const shares = Array.from({ length: count }, () => ({ groups: [] as Part[], weight: 0 }));
  for (const group of groups.sort((a, b) => b.weight - a.weight)) {
    // Tests and loose files are not worth a reader of their own.
    const isMinor = groups[0]!.names.some(isSource) && !group.names.some(isSource);
    const lightest = shares
      .filter((share) => !isMinor || share.weight > 0)
      .reduce((best, share) => (share.weight < best.weight ? share : best));
    lightest.groups.push(group);
    lightest.weight += group.weight;
  }
  return shares.map((share) => join(share.groups)).filter((part) => part.names.length > 0);
}

/** Joins pieces, those with the most imports between them for their size first. */
function groupByImports(pieces: Part[], map: CodeMap, room: number): Part[] {
  const homes = new Map(
    pieces.flatMap(({ names }, index) => names.map((name) => [name, index] as const)),
  );
  const ties = new Map<number, number>();
  for (const { path, imports, role } of map.files) {
    const from = homes.get(path)!;
    for (const each of role === 'source' ? imports : []) {
      const to = homes.get(each)!;
      const pair = Math.min(from, to) * pieces.length + Math.max(from, to);
      if (to !== from) ties.set(pair, (ties.get(pair) ?? 0) + 1);
    }
  }
  const pairs = [...ties].map(([pair, imports]) => {
    const [a, b] = [Math.floor(pair / pieces.length), pair % pieces.length];
    return { a, b, strength: imports / Math.sqrt(pieces[a]!.weight * pieces[b]!.weight) };
  });
  const groups = pieces.map(({ weight }, index) => ({ members: [index], weight }));
  for (const { a, b } of pairs.sort((one, other) => other.strength - one.strength)) {
    const [kept, added] = [groups[a]!, groups[b]!];
    if (kept === added || kept.weight + added.weight > room) continue;
    kept.weight += added.weight;
    for (const member of added.members) {
      kept.members.push(member);
      groups[member] = kept;
    }
  }
  return [...new Set(groups)].map(({ members }) => join(members.map((member) => pieces[member]!)));
}

/** The largest come first, since a long list of paths is cut. */
function join(parts: Part[]): Part {
  const sorted = parts.toSorted((a, b) => b.weight / b.paths.length - a.weight / a.paths.length);
  return {
    paths: sorted.flatMap(({ paths }) => paths),
    names: sorted.flatMap(({ names }) => names),
    weight: parts.reduce((sum, { weight }) => sum + weight, 0),
  };
}
