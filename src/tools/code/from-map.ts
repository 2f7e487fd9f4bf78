import { holds, nameInside, placeBelow, type Place } from '../../files/paths';
import { resolveAll } from '../../files/reader';
import type { Match, Reader } from '../../files/types';
import { findDependents, mapCode } from '../../map/code-map';
import { countFiles } from '../../map/file-tree';
import { describeSurvey, MAP_CHARS, describeFolder } from '../../map/folder-map';
import { getGrammar } from '../../map/grammars';
import type { MappedFile } from '../../map/types';
import { splitSymbol } from './words';

export async function describeFolders(
  reader: Reader,
  folders: Place[],
  maxChars: number,
  signal: AbortSignal,
): Promise<string> {
  const budget = Math.min(maxChars, MAP_CHARS) / folders.length;
  const texts: string[] = [];
  for (const folder of folders)
    texts.push(describeSurvey(await describeFolder(reader, folder, { signal }), budget));
  return texts.join('\n\n');
}

export async function listDependents(
  reader: Reader,
  file: Place,
  signal: AbortSignal,
): Promise<string[]> {
  if (!getGrammar(file.path))
    throw new Error(`Imports are not traced for ${file.shown}. Use search.`);
  const { direct, indirect, complete } = await findDependents(reader, [file], signal);
  const through = indirect > 0 ? `, and by ${indirect} more through those` : '';
  return [
    direct.length > 0
      ? `${file.shown} is used by ${countFiles(direct.length)}${through}. Most central first:`
      : `No file was found that imports ${file.shown}. It may still be run, or loaded by a computed name.`,
    ...(complete
      ? []
      : ['[The map is partial or leaves this file out, so there may be more. Use search.]']),
    ...direct.map(({ shown }) => shown),
  ];
}

/**
 * Finds declarations by name, without a language server. From a file, those that the fewest imports
 * lead to are the ones meant. Otherwise all in `places` count.
 */
export async function findDeclared(
  reader: Reader,
  symbol: string,
  { places, file }: { places: Place[]; file?: Place },
  signal: AbortSignal,
): Promise<Omit<Match, 'text'>[]> {
  const parts = splitSymbol(symbol);
  const found: Omit<Match, 'text'>[] = [];
  for (const root of await resolveAll(reader)) {
    if (!places.some((place) => holds(root, place))) continue;
    const { files } = await mapCode(reader, root, { signal });
    const findDeclarations = ({ path, symbols }: MappedFile) =>
      symbols
        .filter(({ name, parent }) => name === parts.at(-1) && isOwner(parts.at(-2), parent, path))
        .map(({ line, column }) => ({ place: placeBelow(root, path), line, column }));
    const rings = file ? [...listRings(files, nameInside(root.real, file.real)), files] : [files];
    const nearest =
      rings.map((ring) => ring.flatMap(findDeclarations)).find((each) => each.length > 0) ?? [];
    found.push(...nearest.filter(({ place }) => file ?? places.some((each) => holds(each, place))));
  }
  return found;
}

/** `Cart.total` is a member of a type, and `cart.total` may be a name in a module or a package. */
function isOwner(owner: string | undefined, parent: string | undefined, path: string): boolean {
  return owner === undefined || (parent ? parent === owner : path.split(/[/.]/).includes(owner));
}

/** The file, then what it imports, then what those import, and so on. */
function listRings(files: MappedFile[], start: string | undefined): MappedFile[][] {
  const unseen = new Map(files.map((file) => [file.path, file]));
  const rings: MappedFile[][] = [];
  for (let paths = start ? [start] : []; paths.length > 0;) {
    const ring = [...new Set(paths)].flatMap((path) => unseen.get(path) ?? []);
    for (const { path } of ring) unseen.delete(path);
    rings.push(ring);
    paths = ring.flatMap(({ imports, uses }) => [...imports, ...uses]);
  }
  return rings;
}
