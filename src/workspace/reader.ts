import { readFile, stat } from 'node:fs/promises';
import { Confinement, unlessMissing } from './confinement';
import type { Editor } from './editor';
import type { LanguageService } from './language-service';
import { MAX_FILE_BYTES, type Place, type Reader, type Root, type TextFile } from './workspace';

export { DEFAULT_SECRET_FILES } from './secret-files';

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
  return {
    roots: confinement.roots,
    language,
    resolve: (path) => confinement.resolve(path),
    read: (place) => read(editor, place),
  };
}

async function read(editor: Editor, { real, path, shown }: Place): Promise<TextFile | undefined> {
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
  const encoding = await editor.encodingOf(path);
  const unsaved = editor.unsavedText(real);
  return { text: unsaved ?? saved, unsaved: unsaved !== undefined, encoding, bytes };
}
