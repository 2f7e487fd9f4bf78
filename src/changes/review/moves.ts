import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../common/group';
import { nameInside, realPath } from '../../files/paths';
import type { Reader } from '../../files/types';
import { getIdentity, statExactly, type TrackedFolder } from '../journal/tracked-folder';
import { isFile, listParents, type FileVersion } from '../journal/version';
import { listCovered } from '../observe/scan';

const MAX_COPIES = 50;

/** A file or a folder, by the editor's paths. */
export interface UserMove {
  from: string;
  to: string;
}

/** Lets review and undo go on in files that the user has moved within their workspace folder. */
export async function followMoves(
  folder: TrackedFolder,
  reader: Reader,
  userMoves: readonly UserMove[],
): Promise<void> {
  const toPath = async (absolute: string) =>
    nameInside(folder.root.real, await realPath(absolute)) ?? '';
  const known = [...folder.state.listPaths()];
  const moves: [string, string][] = [];
  const targets = new Set<string>();
  for (const move of userMoves) {
    const [from, to] = [await toPath(move.from), await toPath(move.to)];
    targets.add(to);
    for (const path of known.filter((each) => from && to && `${each}/`.startsWith(`${from}/`))) {
      const target = to + path.slice(from.length);
      // It may have a secret's name now.
      const place = await reader
        .resolve(join(folder.root.path, target), { exact: true })
        .catch(() => undefined);
      if (place && statExactly(place.real)) moves.push([path, target]);
    }
  }
  const followed = new Set(moves.flat());
  const overwritten = known.filter(
    (path) => !followed.has(path) && [path, ...listParents(path)].some((each) => targets.has(each)),
  );
  if (moves.length + overwritten.length > 0)
    await folder.append({ type: 'move', moves, overwritten });
}

/** The paths under review, and those of these runs or rejections, at which Loupe left a file that is gone. */
export async function listMissing(
  folder: TrackedFolder,
  ids: readonly string[] = [],
): Promise<Map<string, FileVersion>> {
  const { review, runs, rejections } = folder.state;
  const left = [
    ...ids
      .flatMap((id) => [...(runs.get(id)?.files ?? [])])
      .map(([path, { steps, undo }]) => [path, (undo ?? steps.at(-1))?.after] as const),
    ...ids
      .flatMap((id) => [...(rejections.get(id)?.files ?? [])])
      .map(([path, { after }]) => [path, after] as const),
    ...[...review].map(([path, { seen }]) => [path, seen] as const),
  ];
  const missing = new Map<string, FileVersion>();
  for (const [path, version] of left) if (isFile(version)) missing.set(path, version);
  for (const path of missing.keys()) {
    await folder.pace();
    if (statExactly(folder.locate(path).real)) missing.delete(path);
  }
  return missing;
}

/** Looks for missing files by their inodes, or else their bytes: a move in a terminal sends no event. */
export async function findMissing(
  folder: TrackedFolder,
  reader: Reader,
  missing: ReadonlyMap<string, FileVersion>,
): Promise<void> {
  if (missing.size === 0) return;
  const { identities } = folder.state;
  const files = await listCovered(folder.root, reader);
  const byIdentity = new Map(files.map(([path, stats]) => [getIdentity(stats), path]));
  const known = folder.state.listPaths();
  const strangers = files.filter(([path]) => !known.has(path));
  const bySize = groupBy(strangers, ([, { size }]) => size);
  const sources = new Map<string, string>();
  for (const [path, version] of missing) {
    await folder.pace();
    const identity = identities.get(path) ?? '';
    const to = byIdentity.get(identity) ?? (await findCopy(folder, path, version, bySize));
    // A hard link is where the journal has it, under its other name.
    if (to && identities.get(to) !== identity && !sources.has(to)) sources.set(to, path);
  }
  const moves = [...sources].map(([to, from]): [string, string] => [from, to]);
  if (moves.length > 0) await folder.append({ type: 'move', moves, overwritten: [] });
}

/** The one file that holds these bytes, and has been written or renamed since Loupe wrote them. */
async function findCopy(
  folder: TrackedFolder,
  path: string,
  { blob }: FileVersion,
  bySize: Map<number, [string, Stats][]>,
) {
  const size = folder.journal.archive.getSize(blob);
  const alike = bySize.get(size);
  if (size === 0 || !alike || alike.length > MAX_COPIES) return undefined;
  const runs = [...folder.state.runs.values()].filter((run) => run.files.has(path));
  const writtenAt = Math.max(...runs.map(({ changedAt }) => changedAt));
  const copies: string[] = [];
  for (const [other] of alike.filter(([, { ctimeMs }]) => ctimeMs > writtenAt)) {
    const version = await folder.readDisk(other).catch(() => null);
    if (isFile(version) && version.blob === blob) copies.push(other);
  }
  return copies.length === 1 ? copies[0] : undefined;
}
