import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import * as l10n from '@vscode/l10n';
import { isLocked, tryLock } from '../../common/lock';
import { getErrorMessage } from '../../kernel/events';
import { LOG_FORMAT, type Entry, type EntryBody } from './entry';
import { formatEntry, LOG_FILE, parseLog } from './log-format';

class RunningElsewhere extends Error {
  constructor() {
    super(l10n.t('Another window is running this conversation. Fork it to go on here.'));
  }
}

/**
 * One conversation's append-only file. It is written synchronously: the lines are short, their
 * order is certain, and an entry that was returned survives a crash of the host.
 */
export class Log {
  readonly id: string;
  readonly entries: Entry[] = [];
  private readonly file: string;
  private readonly listeners = new Set<(entry: Entry, index: number) => void>();
  private size = 0;
  private endsInNewline = true;
  private writer?: { fd: number; unlock: () => void; depth: number };

  /** A new conversation leaves nothing on disk until its first entry. */
  constructor(readonly folder: string) {
    this.id = basename(folder);
    this.file = join(folder, LOG_FILE);
    this.catchUp();
  }

  /** Calls `listener` with each entry from now on, whichever window wrote it, until it is stopped. */
  follow(listener: (entry: Entry, index: number) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  get isLockedHere(): boolean {
    return Boolean(this.writer);
  }

  get elsewhere(): boolean {
    return !this.isLockedHere && isLocked(this.folder);
  }

  /** Reads what other windows have appended. */
  catchUp(busy = this.elsewhere): void {
    const size = fs.statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
    if (size <= this.size) return;
    let fresh = readRange(this.file, this.size, size);
    // While another window writes, an unfinished last line is not torn, only early.
    if (busy) fresh = fresh.subarray(0, fresh.lastIndexOf('\n') + 1);
    const entries = parseLog(fresh.toString());
    this.size += fresh.length;
    if (fresh.length) this.endsInNewline = fresh.at(-1) === 0x0a;
    for (const entry of entries) this.add(entry);
  }

  /** Makes this window the only writer until the returned function is called. */
  lock(): () => void {
    const writer = (this.writer ??= this.openWriter());
    writer.depth++;
    return () => {
      if (--writer.depth > 0) return;
      this.writer = undefined;
      fs.fdatasync(writer.fd, () => fs.close(writer.fd, () => undefined));
      writer.unlock();
    };
  }

  /** Stores the entry whole, or throws and stores nothing. */
  append(body: EntryBody & { at?: number; thread?: string }): void {
    const release = this.lock();
    try {
      if (!this.entries.length && body.type !== 'header') {
        this.append({ type: 'header', format: LOG_FORMAT });
      }
      const entry = { ...body, at: body.at ?? Date.now() };
      this.write((this.endsInNewline ? '' : '\n') + formatEntry(entry));
      this.add(entry);
    } finally {
      release();
    }
  }

  private openWriter(): NonNullable<Log['writer']> {
    let unlock: (() => void) | undefined;
    try {
      fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      unlock = tryLock(this.folder);
      if (!unlock) throw new RunningElsewhere();
      // Another window deleted it, but the user is still writing here.
      if (this.size && !fs.existsSync(this.file)) this.rewrite();
      this.catchUp(false);
      return { fd: fs.openSync(this.file, 'a', 0o600), unlock, depth: 0 };
    } catch (error) {
      unlock?.();
      throw error instanceof RunningElsewhere ? error : notSaved(error);
    }
  }

  private rewrite(): void {
    const text = this.entries.map(formatEntry).join('');
    fs.writeFileSync(this.file, text, { mode: 0o600 });
    [this.size, this.endsInNewline] = [Buffer.byteLength(text), true];
  }

  private write(line: string): void {
    const fd = this.writer?.fd ?? -1;
    // After a long sleep the lock looks abandoned, and another window may have taken it.
    if (fs.fstatSync(fd).size !== this.size) throw new RunningElsewhere();
    try {
      fs.writeFileSync(fd, line);
    } catch (error) {
      // Windows cannot truncate a file through a descriptor that appends.
      fs.truncateSync(this.file, this.size);
      throw notSaved(error);
    }
    this.size += Buffer.byteLength(line);
    this.endsInNewline = true;
  }

  private add(entry: Entry): void {
    const index = this.entries.push(entry) - 1;
    for (const listener of this.listeners) listener(entry, index);
  }
}

function readRange(file: string, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(end - start);
  const fd = fs.openSync(file, 'r');
  try {
    let filled = 0;
    // A network drive may give less than was asked for.
    for (let read = 1; read > 0 && filled < bytes.length; filled += read) {
      read = fs.readSync(fd, bytes, filled, bytes.length - filled, start + filled);
    }
    return bytes.subarray(0, filled);
  } finally {
    fs.closeSync(fd);
  }
}

function notSaved(cause: unknown): Error {
  const { code } = cause as NodeJS.ErrnoException;
  const message =
    code === 'ENOSPC' || code === 'EDQUOT'
      ? l10n.t('The disk is full, so the conversation cannot be saved. Free some space and retry.')
      : l10n.t('The conversation cannot be saved: {0}', getErrorMessage(cause));
  return new Error(message, { cause });
}
