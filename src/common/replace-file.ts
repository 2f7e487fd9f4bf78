import { randomBytes } from 'node:crypto';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { chmod, chown, mkdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessMissing } from './missing';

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
  const old = await stat(path).catch(unlessMissing);
  mode ??= old?.mode;
  const draft = draftBeside(path, draftId);
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(draft, data, { flag: 'wx', flush: true, mode });
    // Only root may give a file away, and some file systems have neither owners nor modes.
    if (old) await chown(draft, old.uid, old.gid).catch(() => undefined);
    if (mode !== undefined) await chmod(draft, mode).catch(() => undefined);
    await lastCheck?.();
    await renameWhenFree(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** For Loupe's own small files, whose writes must land in the order of their calls. */
export function replaceFileSync(path: string, data: string): void {
  const draft = draftBeside(path, String(process.pid));
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(draft, data, { mode: 0o600 });
  renameSync(draft, path);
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
