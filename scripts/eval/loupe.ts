import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunResult } from '../../api/loupe';
import type { Entry } from '../../src/conversation/log/entry';
import { LOG_FILE } from '../../src/conversation/log/log-format';
import { eventually } from '../../test/support/session';
import { startWorkbench } from '../../test/support/workbench';
import { packageExtension } from '../package';
import { freePort, scratchFolder } from '../programs';
import { jsonLines, TASK_MS, type Agent, type Terms } from './agent';
import { sandbox } from './sandbox';

const TEST_COMMANDS = ['npm test', 'npm run test', 'python3 -m unittest'];

/** The packaged extension in a real editor, whose shell runs in the sandbox. */
export async function startLoupe({ folder, profile, maxSteps }: Terms): Promise<Agent> {
  const scratch = scratchFolder('driver');
  const vsix = process.env.LOUPE_VSIX ?? join(scratch, 'loupe.vsix');
  if (!process.env.LOUPE_VSIX) await packageExtension(vsix);
  const shell = join(scratch, 'bash');
  const words = (await sandbox([folder])).map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  writeFileSync(shell, `#!/bin/sh\nexec ${words.join(' ')} bash "$@"\n`, { mode: 0o755 });

  const port = await freePort();
  const key = profile.apiKeyEnv && { [profile.apiKeyEnv]: process.env[profile.apiKeyEnv] ?? '' };
  const editor = await startWorkbench({
    folder,
    vsix,
    extensions: [join(__dirname, 'driver')],
    env: {
      ...key,
      PATH: `${scratch}:${process.env.PATH}`,
      SHELL: shell,
      DRIVER_PORT: String(port),
    },
    settings: {
      'loupe.profiles': [profile],
      'loupe.profile': profile.name,
      'loupe.maxSteps': maxSteps,
      'loupe.edits': 'auto',
      'loupe.commands.allow': TEST_COMMANDS,
      'terminal.integrated.profiles.linux': { sandbox: { path: shell } },
      'terminal.integrated.defaultProfile.linux': 'sandbox',
    },
  });
  const driver = `http://127.0.0.1:${port}`;
  // Loupe takes the shell that the editor has when it is activated, so that waits for this.
  await eventually(async () => {
    const inUse = await (await fetch(driver)).text();
    if (inUse !== shell) throw new Error(`The editor's shell is ${inUse}, outside the sandbox.`);
  });

  await editor.command('Loupe: New Chat');
  const deny = editor.panel.getByRole('button', { name: 'Deny', exact: true }).first();
  void (async () => {
    while (!editor.page.isClosed()) await deny.click().catch(() => undefined);
  })();

  const storage = join(editor.userDataDir, 'User/globalStorage/loupe.loupe/workspaces');
  return {
    async attempt(prompt) {
      const body = JSON.stringify({ prompt, limitMs: TASK_MS });
      const response = await fetch(driver, { method: 'POST', body });
      const { outcome, text } = (await response.json()) as RunResult;
      const transcript = readdirSync(storage, { recursive: true, encoding: 'utf8' })
        .filter((name) => name.endsWith(LOG_FILE))
        .flatMap((name) => jsonLines<Entry>(readFileSync(join(storage, name), 'utf8')));
      // No task may recall an earlier one, or be shown its notes.
      rmSync(storage, { recursive: true });
      const end = transcript.findLast((entry) => entry.type === 'end');
      if (outcome === 'error') throw new Error(`Loupe could not run: ${end?.message}`);
      const steps = transcript.flatMap((entry) =>
        entry.type === 'message' && entry.message.role === 'assistant'
          ? [entry.message.usage ?? { input: 0, output: 0 }]
          : [],
      );
      return { outcome, answer: text, steps, transcript };
    },
    close: editor.close,
  };
}
