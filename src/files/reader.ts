import { readFile, stat } from 'node:fs/promises';
import { unlessMissing } from '../common/missing';
import { Confinement } from './confinement';
import type { Editor } from './editor';
import type { LanguageService } from './language-service';
import { excerpt } from './large-file';
import type { Place, Root } from './paths';
import { Scanner } from './search/scanner';
import { MAX_FILE_BYTES, type Reader } from './types';

export interface ReaderOptions {
  roots: readonly Root[];
  editor: Editor;
  language: LanguageService;
  secretFiles: readonly string[];
  /** Where ripgrep is. Without it, a built-in search gives the same results more slowly. */
  ripgrep: () => Promise<string | undefined>;
}

/** Its members need no `this`, so a wrapper may spread it. */
export function createReader(options: ReaderOptions): Reader {
  const { editor, language } = options;
  const confinement = new Confinement(options.roots, options.secretFiles);
  const scanner = new Scanner(confinement, editor, options.ripgrep);
  return {
    roots: confinement.roots,
    language,
    resolve: (path) => confinement.resolve(path),
    async read(place) {
      const file = await peek(editor, place);
      return file && { ...file, encoding: await editor.getEncoding(place.path) };
    },
    peek: (place) => peek(editor, place),
    excerpt: (...request) => excerpt(editor, ...request),
    async stat({ real }) {
      const stats = await stat(real).catch(unlessMissing);
      return stats && { isFolder: stats.isDirectory(), size: stats.size };
    },
    list: (folder) => scanner.list(folder),
    files: (folder, signal) => scanner.files(folder, signal),
    search: (places, query, signal) => scanner.search(places, query, signal),
  };
}

/** Like `resolve`, but no path, or `.`, stands for every root. */
export function resolveAll(reader: Reader, path = '.'): Promise<Place[]> {
  const isEverything = /^\.?\/?$/.test(path) && reader.roots.length > 0;
  const paths = isEverything ? reader.roots.map((root) => root.path) : [path];
  return Promise.all(paths.map((each) => reader.resolve(each)));
}

async function peek(editor: Editor, { real, path, shown }: Place): ReturnType<Reader['peek']> {
  const stats = await stat(real).catch(unlessMissing);
  if (!stats && editor.unsavedText(real) === undefined) return undefined;
  if (stats?.isDirectory()) throw new Error(`${shown} is a folder. Use list_directory.`);
  if (stats && !stats.isFile()) throw new Error(`${shown} is a pipe, socket or device.`);
  if (stats && stats.size > MAX_FILE_BYTES) {
    const limit = `${MAX_FILE_BYTES / 2 ** 20} MB`;
    throw new Error(`${shown} is larger than ${limit}: it can be read in pages, but not edited.`);
  }
  const bytes = stats ? await readFile(real) : new Uint8Array();
  const saved = await editor.decode(bytes, path).catch((cause: unknown) => {
    throw new Error(`${shown} is a binary file (${bytes.length} bytes), not text.`, { cause });
  });
  const unsaved = editor.unsavedText(real);
  return { text: unsaved ?? saved, unsaved: unsaved !== undefined, bytes };
}
