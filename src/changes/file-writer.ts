import { constants } from 'node:fs';
import { access, open, readFile, stat, unlink } from 'node:fs/promises';
import * as l10n from '@vscode/l10n';
import { unlessMissing } from '../common/missing';
import { replaceFile } from '../common/replace-file';
import type { Editor } from '../files/editor';
import { isNotebook, parseCells } from '../files/notebook';
import type { Place } from '../files/paths';
import { MAX_FILE_BYTES, type FileAccess, type TextFile } from '../files/types';

export interface FileChange {
  place: Place;
  before: TextFile | undefined;
  /** Undefined deletes the file. */
  after: string | undefined;
  encoding: string;
}

export interface FileWriter {
  /** Throws, naming the cause, unless the change can be made exactly. Changes nothing. */
  check(change: FileChange): Promise<void>;
  /** Checks again, then changes the unsaved buffer if there is one, and otherwise the disk. */
  apply(change: FileChange, draftId?: string): Promise<void>;
}

export class ChangedMeanwhile extends Error {
  constructor({ shown }: Place) {
    super(l10n.t('{0} changed in the meantime, so it was not written. Read it again.', shown));
  }
}

export function createFileWriter(files: FileAccess): FileWriter {
  return {
    async check(change) {
      await exactBytes(files.editor, change);
      await checkTarget(files, change);
    },
    async apply(change, draftId) {
      const { place, before, after } = change;
      const bytes = await exactBytes(files.editor, change);
      const check = () => checkTarget(files, change);
      await check();
      if (before?.unsaved) {
        const done = await files.editor.editUnsaved(place.real, before.text, after ?? '');
        if (!done) throw new ChangedMeanwhile(place);
        return;
      }
      if (after === undefined) return unlink(place.real);
      const put = async (content: Uint8Array, lastCheck: () => Promise<void>) =>
        (await isHardLinked(place))
          ? overwrite(place, content)
          : replaceFile(place.real, content, { draftId, lastCheck });
      const isMissed = await files.editor.typedDuring(place.real, after, () => put(bytes, check));
      // Otherwise the editor could save the typing only by overwriting the change.
      const isAsWritten = async () => sameBytes(await readFile(place.real), bytes);
      if (isMissed && before && (await isAsWritten())) {
        await put(before.bytes, async () => {
          if (!(await isAsWritten())) throw new ChangedMeanwhile(place);
        });
        throw new ChangedMeanwhile(place);
      }
    },
  };
}

/** A rename would part such a file from its other names, so it is written in place. */
export async function isHardLinked({ real }: Place): Promise<boolean> {
  return ((await stat(real).catch(unlessMissing))?.nlink ?? 0) > 1;
}

export async function overwrite({ real }: Place, bytes: Uint8Array): Promise<void> {
  const file = await open(real, 'r+');
  try {
    await file.writeFile(bytes);
    await file.truncate(bytes.length);
    await file.sync();
  } finally {
    await file.close();
  }
}

export function sameBytes(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  return a && b ? Buffer.compare(a, b) === 0 : a === b;
}

async function exactBytes(editor: Editor, change: FileChange): Promise<Uint8Array> {
  const { place, before, after, encoding } = change;
  if (after === undefined) return new Uint8Array();
  if (before && !before.unsaved) {
    if (!sameBytes(await editor.encode(before.text, encoding), before.bytes)) {
      throw new Error(
        l10n.t(
          '{0} is not valid {1}, so an edit would destroy some of its bytes. Set files.encoding to its real encoding, or turn on files.autoGuessEncoding, and reopen it.',
          place.shown,
          encoding,
        ),
      );
    }
  }
  const bytes = await editor.encode(after, encoding);
  if (bytes.length > MAX_FILE_BYTES) {
    throw new Error(l10n.t('{0} would be over {1} MB.', place.shown, MAX_FILE_BYTES / 2 ** 20));
  }
  const readBack = await editor.decodeAs(bytes, encoding).catch(() => after.split('\0')[0] ?? '');
  if (readBack !== after) {
    let at = 0;
    while (at < after.length - 1 && after[at] === readBack[at]) at++;
    throw new Error(
      l10n.t(
        '{0} is {1} text, which cannot hold {2}. Use an escape or another character.',
        place.shown,
        encoding,
        JSON.stringify(String.fromCodePoint(after.codePointAt(at) ?? 0)),
      ),
    );
  }
  if (isNotebook(place.path) && !parseCells(after)) {
    throw new Error(l10n.t('{0} would not be a valid notebook.', place.shown));
  }
  return bytes;
}

/** The path still leads where it did, to a writable file that is just as it was read. */
async function checkTarget({ reader, editor }: FileAccess, { place, before }: FileChange) {
  const { real, shown } = place;
  if ((await reader.resolve(place.path)).real !== real) throw new ChangedMeanwhile(place);
  const stats = await stat(real).catch(unlessMissing);
  if (stats && !(stats.mode & 0o222 && (await mayWrite(real)))) {
    throw new Error(l10n.t('{0} is read-only.', shown));
  }
  const bytes = stats && (await readFile(real));
  const buffer = editor.unsavedText(real);
  const same = before?.unsaved
    ? buffer === before.text
    : buffer === undefined && sameBytes(bytes, before?.bytes);
  if (!same) throw new ChangedMeanwhile(place);
  if (buffer === undefined && editor.unsavedFiles().includes(real)) {
    throw new Error(l10n.t('{0} has unsaved changes in a special editor. Save it first.', shown));
  }
}

function mayWrite(path: string): Promise<boolean> {
  return access(path, constants.W_OK).then(
    () => true,
    () => false,
  );
}
