import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../common/attempt';
import { isLocked, tryLock } from '../../common/lock';
import { createSetId } from '../commit';
import type { TrackedFolder } from '../journal/tracked-folder';
import { tryStat } from './scan';

/** Shows every window that a job may write in the folder, until it has `ended`. */
export function markJob({ journal }: TrackedFolder, ended: Promise<unknown>): void {
  const marker = join(journal.folder, 'jobs', createSetId());
  mkdirSync(marker, { recursive: true });
  const release = tryLock(marker);
  void ended.then(() => {
    release?.();
    attempt(() => rmSync(marker, { recursive: true }));
  });
}

export function hadJob({ journal }: TrackedFolder, since: number): boolean {
  const jobs = join(journal.folder, 'jobs');
  // A job's end removes its marker, which changes the time of the folder.
  if ((tryStat(jobs)?.mtimeMs ?? 0) > since) return true;
  return attempt(() => readdirSync(jobs))?.some((name) => isLocked(join(jobs, name))) ?? false;
}
