import { join } from 'node:path';
import { nameInside, realPath } from '../../files/paths';
import type { Reader } from '../../files/types';
import { getIdentity, statExactly, type TrackedFolder } from '../journal/tracked-folder';
import { isFile, listParents } from '../journal/version';
import { findByIdentity } from '../observe/scan';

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

/** The paths under review, and those of `run`, at which Loupe left a file that is gone. */
export function listMissing(folder: TrackedFolder, run?: string): string[] {
  const { review, runs } = folder.state;
  const left = [
    ...[...review].map(([path, { seen }]) => [path, seen] as const),
    ...[...(runs.get(run ?? '')?.files ?? [])].map(
      ([path, { steps, undo }]) => [path, (undo ?? steps.at(-1))?.after] as const,
    ),
  ];
  return left
    .filter(([path, version]) => isFile(version) && !statExactly(folder.locate(path).real))
    .map(([path]) => path);
}

/** Looks for missing files by their inodes: a move in a terminal sends no event. */
export async function findMissing(
  folder: TrackedFolder,
  reader: Reader,
  missing: readonly string[],
): Promise<void> {
  const { identities } = folder.state;
  const sought = new Map(missing.map((path) => [identities.get(path), path]));
  sought.delete(undefined);
  // A file that the agent moved is where the journal has it, under its new name.
  for (const [path, identity] of identities) {
    const stats = sought.has(identity) && statExactly(folder.locate(path).real);
    if (stats && getIdentity(stats) === identity) sought.delete(identity);
  }
  if (sought.size === 0) return;
  const found = await findByIdentity(folder.root, reader, (identity) => sought.has(identity));
  const moves = [...found].map(([identity, to]): [string, string] => [sought.get(identity)!, to]);
  if (moves.length > 0) await folder.append({ type: 'move', moves, overwritten: [] });
}
