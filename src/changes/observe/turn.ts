import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as l10n from '@vscode/l10n';
import { tryLock } from '../../common/lock';
import type { ToolContext } from '../../kernel/tool';
import type { TrackedFolder } from '../journal/tracked-folder';

/** The other command may be waiting for this one, as when a tool starts a run. */
const MAX_WAIT_MS = 120_000;
const RETRY_MS = 100;
const SILENT_MS = 500;

/**
 * Loupe's commands in one folder take turns, across windows too, so that each one's changes are
 * known. Gives what ends the turn, or nothing if the wait was too long and it must run beside.
 */
export async function takeTurn(
  { journal }: TrackedFolder,
  { signal, output }: ToolContext,
): Promise<(() => void) | undefined> {
  const folder = join(journal.folder, 'turn');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const since = performance.now();
  for (let hasTold = false; ;) {
    const release = tryLock(folder);
    const waited = performance.now() - since;
    if (release || waited > MAX_WAIT_MS) return release;
    if (!hasTold && waited > SILENT_MS) {
      output(`${l10n.t('Waiting for a command of another conversation in this folder to end.')}\n`);
      hasTold = true;
    }
    // Two that try at once both lose, so they must not try again in step.
    await sleep(RETRY_MS * Math.random(), undefined, { signal });
  }
}
