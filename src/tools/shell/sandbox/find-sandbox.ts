import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as l10n from '@vscode/l10n';
import which from 'which';
import { getErrorMessage } from '../../../kernel/events';
import { createBubblewrap } from './bubblewrap';
import type { Backend } from './policy';
import { listTrustedFolders, Sandbox } from './sandbox';
import { seatbelt } from './seatbelt';
import { testSandbox } from './self-test';

export type Availability = { sandbox: Sandbox } | { advice: string };

/** A sandbox that has passed its self-test here, or how to get one. Never rejects. */
export async function findSandbox(env: NodeJS.ProcessEnv, roots: string[]): Promise<Availability> {
  const missing = (cure: string) => ({
    advice: `${l10n.t('Loupe has no sandbox here, so commands ask first and Ask mode runs none.')} ${cure}`,
  });
  if (process.platform === 'win32') {
    return missing(l10n.t('To get one, open the folder in WSL and install bubblewrap there.'));
  }
  const path = listTrustedFolders(env, roots);
  const find = (name: string) => which(name, { path: path || '/usr/bin', nothrow: true });
  const [bash, bwrap] = await Promise.all([find('bash'), find('bwrap')]);
  const isMac = process.platform === 'darwin';
  try {
    const backend = isMac ? seatbelt : bwrap && bash && (await openBubblewrap(bwrap, bash));
    if (!bash || !backend) {
      return missing(l10n.t('To get one, install bubblewrap and bash, then reload the window.'));
    }
    const sandbox = new Sandbox(backend);
    await testSandbox(sandbox, bash, path);
    return { sandbox };
  } catch (error) {
    const cure = isMac
      ? l10n.t('To get one, open the folder in a Linux container or over SSH.')
      : l10n.t(
          'bubblewrap needs user namespaces. On Ubuntu 24.04 and later, give it an AppArmor profile, then reload the window.',
        );
    return missing(`${l10n.t('Its self-test failed: {0}.', getErrorMessage(error))} ${cure}`);
  }
}

async function openBubblewrap(program: string, bash: string): Promise<Backend> {
  const { stdout } = await promisify(execFile)(program, ['--help'], { env: {}, timeout: 5_000 });
  return createBubblewrap(program, bash, stdout.includes('--size'));
}
