import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { attempt } from './attempt';

interface Options {
  /** Names the temporary file, for a caller that must find it after a crash. */
  draftId?: string;
  /** Else a file keeps its mode, and a new one gets the system's. */
  mode?: number;
  /** May still call it off, by throwing. */
  lastCheck?: () => Promise<void>;
}

export function draftBeside(path: string, id: string): string {
  return join(dirname(path), `.loupe-${id}.tmp`);
}

/**
 * Writes beside `path` and renames into place, so that a crash or a full disk leaves the old file
 * or the new one. Mode and owner stay.
 */
export async function replaceFile(
  path: string,
  data: Uint8Array | string,
  { draftId = randomBytes(6).toString('hex'), mode, lastCheck }: Options = {},
): Promise<void> {
  const old = fs.statSync(path, { throwIfNoEntry: false });
  mode ??= old?.mode;
  const draft = draftBeside(path, draftId);
  if (!old) await mkdir(dirname(path), { recursive: true });
  try {
    await writeDraft(draft, data, mode, old);
    await lastCheck?.();
    await renameWhenFree(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

/** Only the wait for the disk is worth the thread pool, which costs more than the other calls do. */
async function writeDraft(path: string, data: Uint8Array | string, mode?: number, old?: fs.Stats) {
  const file = fs.openSync(path, 'wx', mode);
  try {
    fs.writeFileSync(file, data);
    // Only root may give a file away, and some file systems have neither owners nor modes.
    if (old) attempt(() => fs.fchownSync(file, old.uid, old.gid));
    if (mode !== undefined) attempt(() => fs.fchmodSync(file, mode));
    await promisify(fs.fsync)(file);
  } finally {
    fs.closeSync(file);
  }
}

/** For Loupe's own small files, whose writes must land in the order of their calls. */
export function replaceFileSync(path: string, data: string): void {
  const draft = draftBeside(path, String(process.pid));
  fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  fs.writeFileSync(draft, data, { mode: 0o600 });
  fs.renameSync(draft, path);
}

/** On Windows a virus scanner or an indexer often holds a file for a moment. */
export async function renameWhenFree(from: string, to: string, tries = 10): Promise<void> {
  await rename(from, to).catch(async (error: NodeJS.ErrnoException) => {
    const isBusy = process.platform === 'win32' && /EPERM|EBUSY|EACCES/.test(error.code ?? '');
    if (!isBusy || tries === 0) throw error;
    await sleep(100);
    await renameWhenFree(from, to, tries - 1);
  });
}
