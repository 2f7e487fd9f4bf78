import { randomBytes } from 'node:crypto';
import { chmod, chown, mkdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessMissing } from '../common/missing';

/**
 * Writes beside `path` and renames into place, so that a crash or a full disk leaves the old file
 * or the new one. Mode and owner stay. `lastCheck` may still call it off, by throwing.
 */
export async function replaceFile(
  path: string,
  data: Uint8Array | string,
  lastCheck?: () => Promise<void>,
): Promise<void> {
  const old = await stat(path).catch(unlessMissing);
  const draft = join(dirname(path), `.loupe-${randomBytes(6).toString('hex')}.tmp`);
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(draft, data, { flag: 'wx', flush: true, mode: old?.mode });
    if (old) {
      // Only root may give a file away, and some file systems have neither owners nor modes.
      await chown(draft, old.uid, old.gid).catch(() => undefined);
      await chmod(draft, old.mode).catch(() => undefined);
    }
    await lastCheck?.();
    await renameWhenFree(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** On Windows a virus scanner or an indexer often holds a file for a moment. */
async function renameWhenFree(from: string, to: string, tries = 10): Promise<void> {
  await rename(from, to).catch(async (error: NodeJS.ErrnoException) => {
    const held = process.platform === 'win32' && /EPERM|EBUSY|EACCES/.test(error.code ?? '');
    if (!held || tries === 0) throw error;
    await sleep(100);
    await renameWhenFree(from, to, tries - 1);
  });
}
