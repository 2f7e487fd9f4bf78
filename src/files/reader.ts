import { readFile, stat } from 'node:fs/promises';
import { unlessMissing } from '../common/missing';
import type { Git } from '../git/git';
import { Confinement, FolderGone } from './confinement';
import type { Editor } from './editor';
import { resolveEncoding } from './encoding';
import type { LanguageService } from './language-service';
import { excerpt } from './large-file';
import { readGlob } from './naming/glob';
import { readPath } from './naming/path-reader';
import type { Place, Root } from './paths';
import { toLineAnchors, type Decoding } from './search/engine';
import { Scanner } from './search/scanner';
import { openShownText, peek } from './text-file';
import { records } from './text-stream';
import type { Reader } from './types';

export interface ReaderOptions {
  roots: readonly Root[];
  editor: Editor;
  language: LanguageService;
  git?: Git;
  secretFiles: readonly string[];
  /** Where ripgrep is. Without it, a built-in search gives the same results more slowly. */
  ripgrep: () => Promise<string | undefined>;
  /** Whether the editor guesses encodings there, or has some for a language or a tab. */
  mixesEncodings?: (path: string) => boolean;
}

/** Its members need no `this`, so a wrapper may spread it. */
export function createReader(options: ReaderOptions): Reader {
  const { editor, language } = options;
  const confinement = new Confinement(options.roots, options.secretFiles);
  const getScanEncoding = ({ path }: Place) => editor.defaultEncoding(path);
  const getDecoding = (place: Place): Decoding => ({
    usual: getScanEncoding(place),
    varies: options.mixesEncodings?.(place.path) ?? false,
  });
  const scanner = new Scanner(confinement, editor, options.ripgrep, getDecoding, options.git);
  const reader: Reader = {
    roots: confinement.roots,
    language,
    git: options.git,
    resolve: (path, { exact } = {}) =>
      exact ? confinement.resolve(path) : readPath(confinement, path),
    async read(place) {
      const file = await reader.peek(place);
      if (!file) return undefined;
      const encoding = resolveEncoding(file.bytes, await editor.getEncoding(place.path));
      return { ...file, encoding };
    },
    peek: (place) => peek(editor, place),
    bytes: ({ real }) => readFile(real),
    excerpt: (...request) => excerpt(editor, ...request),
    async *lines(place, signal) {
      yield* records(await openShownText(editor, place, signal), '\n');
    },
    async stat({ real }) {
      const stats = await stat(real).catch(unlessMissing);
      return stats && { isFolder: stats.isDirectory(), size: stats.size };
    },
    list: (folder) => scanner.list(folder),
    files: (folder, signal) => scanner.files(folder, signal),
    async *search(places, query, signal) {
      const selections = places.map((place) => readGlob(reader, place, query.glob ?? '', signal));
      const pattern = toLineAnchors(query.pattern);
      yield* scanner.search((await Promise.all(selections)).flat(), { ...query, pattern }, signal);
    },
    createSecretTest: (folder) => confinement.createSecretTest(folder),
    unsavedTexts: () =>
      new Map(editor.unsavedFiles().map((real) => [real, editor.unsavedText(real) ?? ''])),
    getScanEncoding,
  };
  return reader;
}

/** Like `resolve`, but no path, or `.`, stands for every root that is still there. */
export async function resolveAll(reader: Reader, path = '.'): Promise<Place[]> {
  if (!/^\.?[/\\]?$/.test(path.trim())) return [await reader.resolve(path)];
  const resolving = reader.roots.map((root) =>
    reader.resolve(root.path, { exact: true }).catch((error: unknown) => {
      if (error instanceof FolderGone) return [];
      throw error;
    }),
  );
  const places = (await Promise.all(resolving)).flat();
  return places[0] ? places : [await reader.resolve(reader.roots[0]?.path ?? '.')];
}
