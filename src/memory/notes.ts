import { appendFile, mkdir, readFile, realpath } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as l10n from '@vscode/l10n';
import { refuseNewer } from '../common/stored-format';

const FORMAT = 1;
const MAX_NOTE_CHARS = 300;
/** Every conversation starts with all the notes, so they are paid for at each step. */
const MAX_TOTAL_CHARS = 4_000;
/** Leaves room for a person to write more than `add` accepts. */
const MAX_FILE_BYTES = 32_000;

const MARKER = /^\s*<!--\s*loupe-notes (\d+)/;
const NOT_A_NOTE = /^[ \t]*(?:<!--[^]*?-->|#+ .*)/gm;
const BULLET = /^\s*(?:[-*+]|\d+[.)])(?:\s+|$)/;
/** An indented line without a bullet goes on with the note above it. */
const NEXT_NOTE = /\n(?![ \t]+(?![-*+]\s|\d+[.)]\s)\S)/;

/** A Markdown list that a person may edit. It is only appended to, so windows need no lock. */
export class Notes {
  /** `listShared` gives the notes of other workspaces that hold one of this one's folders. */
  constructor(
    readonly file: string,
    readonly listShared: () => string[] = () => [],
  ) {}

  /** Rejects, naming the cause, if the file is there but cannot be used. */
  async list(): Promise<string[]> {
    const texts = await Promise.all(
      [this.file, ...this.listShared()].map((file) => new Notes(file).read()),
    );
    return [...new Set(texts.flatMap(parseNotes))];
  }

  /** The model reads the refusals. */
  async add(text: string, unsavedFiles: string[] = []): Promise<void> {
    const note = oneLine(text);
    if (!note) throw new Error('Not saved: the note is empty.');
    if (note.length > MAX_NOTE_CHARS) {
      throw new Error(`Not saved: shorten the note to ${MAX_NOTE_CHARS} characters or fewer.`);
    }
    await this.ensureFile();
    // If the file has unsaved changes, saving those later would fail or drop this note.
    if (unsavedFiles.includes(await realpath(this.file))) {
      throw new Error('Not saved: the notes have unsaved changes. Ask the user to save them.');
    }
    const saved = await this.read();
    const notes = parseNotes(saved);
    if (notes.includes(note)) return;
    if (notes.join('').length + note.length > MAX_TOTAL_CHARS) {
      throw new Error(
        `Not saved: the notes are full (${MAX_TOTAL_CHARS} characters). Ask the user to delete some.`,
      );
    }
    const eol = saved.includes('\r\n') ? '\r\n' : '\n';
    await appendFile(this.file, `${saved.endsWith('\n') ? '' : eol}- ${note}${eol}`);
  }

  async ensureFile(): Promise<void> {
    const hint = l10n.t('New conversations start with these notes. Edit or delete them freely.');
    await mkdir(dirname(this.file), { recursive: true });
    await appendFile(this.file, `<!-- loupe-notes ${FORMAT}. ${hint} -->\n\n`, {
      flag: 'ax',
    }).catch(unless('EEXIST'));
  }

  private async read(): Promise<string> {
    const bytes = await readFile(this.file).catch(unless('ENOENT'));
    if (!bytes) return '';
    if (bytes.length > MAX_FILE_BYTES) {
      throw new Error(
        l10n.t('{0} is larger than {1} bytes. Delete some notes.', this.file, MAX_FILE_BYTES),
      );
    }
    let text: string;
    try {
      text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    } catch {
      throw new Error(l10n.t('{0} is not UTF-8 text. Save it as UTF-8.', this.file));
    }
    refuseNewer(this.file, Number(MARKER.exec(text)?.[1]), FORMAT);
    return text;
  }
}

function parseNotes(text: string): string[] {
  const items = text.replace(NOT_A_NOTE, '').split(NEXT_NOTE);
  return items.map((item) => oneLine(item.replace(BULLET, ''))).filter(Boolean);
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

function unless(code: string): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (error.code !== code) throw error;
  };
}
