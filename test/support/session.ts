import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startModelServer, type ServerOptions } from './model-server';
import { startWorkbench, type WorkbenchOptions } from './workbench';

interface SessionOptions extends Omit<WorkbenchOptions, 'folder'> {
  files: Record<string, string>;
  server?: ServerOptions;
  /** `false` leaves Loupe without a model. */
  model?: boolean;
}

export type Session = Awaited<ReturnType<typeof startSession>>;

/** The packaged extension in a real editor, on a scratch project, with the strict server. */
export async function startSession({ files, model = true, ...options }: SessionOptions) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'loupe-')));
  const folder = join(scratch, 'shop');
  const write = (name: string, text: string) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  const server = await startModelServer(options.server);
  const profile = server.profile('openai-compatible');
  const models = model && { 'loupe.profiles': [profile], 'loupe.profile': profile.name };
  const settings = { ...models, ...options.settings };
  const workbench = await startWorkbench({ ...options, folder, settings });
  const { panel } = workbench;
  const input = panel.getByRole('textbox', { name: 'Message', exact: true });
  const button = (name: string) => panel.getByRole('button', { name, exact: true });
  return {
    ...workbench,
    folder,
    server,
    input,
    button,
    write,
    read: (name: string) => readFileSync(join(folder, name), 'utf8'),
    transcript: panel.getByRole('log'),
    /** Waits until the transcript shows `text`. */
    sees: (text: string | RegExp) => panel.getByRole('log').getByText(text).last().waitFor(),
    idle: () => button('Stop').waitFor({ state: 'detached' }),
    async newChat() {
      await workbench.command('Loupe: New Chat');
      await input.waitFor();
      await eventually(async () => assert.equal(await panel.locator('article').count(), 0));
    },
    async say(text: string) {
      await input.fill(text);
      await input.press('Enter');
      await eventually(async () => assert.equal(await input.inputValue(), ''));
    },
    async close() {
      await workbench.close();
      await server.close();
      rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** Retries `check` until it stops throwing. */
export async function eventually<T>(check: () => T | Promise<T>, limitMs = 30_000): Promise<T> {
  for (const deadline = Date.now() + limitMs; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
