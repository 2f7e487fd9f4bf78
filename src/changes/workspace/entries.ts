import { readdir } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import * as l10n from '@vscode/l10n';
import { holds, joinShown, nameInside, placeBelow, realPath, type Place } from '../../files/paths';
import type { FileAccess, Reader } from '../../files/types';
import { statExactly, type TrackedFolder } from '../journal/tracked-folder';
import type { Version } from '../journal/version';
import { excludeByKind } from '../observe/scan';
import { checkWritable } from './write-edits';

const MAX_ENTRIES = 5_000;
const MAX_BYTES = 256 * 2 ** 20;

/** All that is at and below a path, by the way down from it. The path itself is `''`. */
export interface Contents {
  kept: Map<string, Version>;
  /** Too large to keep, or not ordinary files. */
  uncovered: string[];
}

/** Like `resolve`, but a link stands for itself and not for its target. */
export async function resolveEntry(reader: Reader, path: string): Promise<Place> {
  const parent = await reader.resolve(dirname(path)).catch(() => undefined);
  const entry = parent && placeBelow(parent, basename(path));
  const isLink = entry && statExactly(entry.real)?.isSymbolicLink();
  if (isLink && !(await reader.createSecretTest(parent))(basename(path))) return entry;
  return reader.resolve(path);
}

/** Throws, naming the cause, if it must not be moved or deleted. */
export async function readContents(
  files: FileAccess,
  folder: TrackedFolder,
  path: string,
): Promise<Contents> {
  const top = folder.locate(path);
  if (!statExactly(top.real)) throw new Error(`${top.shown} does not exist.`);
  for (const root of files.reader.roots) {
    if (holds(top, { ...top, real: await realPath(root.path) }))
      throw new Error(`${top.shown} is or holds a workspace folder.`);
  }
  const isSecret = await files.reader.createSecretTest(folder.root);
  const found: [name: string, isKept: boolean][] = [];
  let bytes = 0;
  for (const names = ['']; names.length > 0;) {
    const name = names.pop()!;
    const place = placeBelow(top, name);
    const stats = statExactly(place.real);
    if (!stats) continue;
    if (basename(place.real) === '.git' || isSecret(joinShown(path, name))) {
      throw new Error(`${place.shown} is a repository or a secret file. Ask the user to do this.`);
    }
    checkWritable(files, place);
    await folder.pace();
    const isKept = !excludeByKind(stats);
    found.push([name, isKept]);
    if (stats.isDirectory()) {
      for (const child of await readdir(place.real)) names.push(joinShown(name, child));
    } else if (isKept) bytes += stats.size;
    if (found.length + names.length > MAX_ENTRIES || bytes > MAX_BYTES) {
      throw new Error(
        `${top.shown} holds over ${MAX_ENTRIES} files or ${MAX_BYTES / 2 ** 20} MB. Use run_command.`,
      );
    }
  }
  const contents: Contents = { kept: new Map(), uncovered: [] };
  for (const [name, isKept] of found.sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (isKept) contents.kept.set(name, await folder.readDisk(joinShown(path, name)));
    else contents.uncovered.push(name);
  }
  return contents;
}

export function refuseIfUnsaved({ editor }: FileAccess, top: Place): void {
  const [name] = editor.unsavedFiles().flatMap((real) => nameInside(top.real, real) ?? []);
  if (name === undefined) return;
  const { shown } = placeBelow(top, name);
  throw new Error(`${shown} has unsaved changes. Ask the user to save or discard them first.`);
}

export function warnOfUncovered(top: Place, { uncovered }: Contents): string[] {
  return uncovered.map((name) =>
    l10n.t(
      'Undo does not cover {0}: it is too large, or not an ordinary file.',
      placeBelow(top, name).shown,
    ),
  );
}
