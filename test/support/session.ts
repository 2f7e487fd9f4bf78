import assert from 'node:assert/strict';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Locator } from 'playwright-core';
import { readSettings, settingsFile } from '../../scripts/editor/settings';
import { startModelServer, type ScriptedReply, type ServerOptions } from './model-server';
import { startWorkbench, WAIT_MS, type WorkbenchOptions } from './workbench';

interface SessionOptions extends Omit<WorkbenchOptions, 'folder'> {
  files: Record<string, string>;
  /** One of `files`, to open in place of their folder. */
  workspace?: string;
  server?: ServerOptions;
  /** `false` leaves Loupe without a model. */
  model?: boolean;
}

const MACROS = {
  tidy: [
    'loupe.stop',
    'workbench.action.closeQuickOpen',
    'workbench.action.revertAndCloseActiveEditor',
    'workbench.action.closeAllEditors',
    'workbench.action.closePanel',
    'notifications.clearAll',
    // Shows that the others have ended.
    'workbench.action.focusStatusBar',
  ],
  newChat: ['loupe.newChat'],
};

export type Session = Awaited<ReturnType<typeof startSession>>;

/** The packaged extension in a real editor, on a scratch project, with the strict server. */
export async function startSession({
  files,
  workspace = '',
  model = true,
  ...options
}: SessionOptions) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'loupe-')));
  const folder = join(scratch, 'shop');
  const write = (name: string, text: string) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  const server = await startModelServer(options.server);
  const cleanUp = async () => {
    await server.close();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  };
  const profile = server.profile('openai-compatible');
  const models = model && { 'loupe.profiles': [profile], 'loupe.profile': profile.name };
  const settings = { ...models, ...options.settings };
  const workbench = await startWorkbench({
    ...options,
    folder: join(folder, workspace),
    settings,
    macros: MACROS,
  }).catch(async (error) => {
    await cleanUp();
    throw error;
  });

  const { page, panel } = workbench;
  const input = panel.getByRole('textbox', { name: 'Message', exact: true });
  const transcript = panel.getByRole('log');
  const quickInput = page.locator('.quick-input-widget');
  const button = (name: string) => panel.getByRole('button', { name, exact: true });
  const sees = (text: string | RegExp) => transcript.getByText(text).last().waitFor();
  const idle = () => button('Stop').waitFor({ state: 'detached' });
  const say = async (text: string) => {
    await input.fill(text);
    await input.press('Enter');
    await eventually(async () => assert.equal(await input.inputValue(), ''));
  };
  const clipboard = () => page.evaluate<string>('navigator.clipboard.readText()');
  let answers = 0;
  const answered = async () => {
    await sees(`Answer ${answers}.`);
    await idle();
    return server.requests.at(-1)!;
  };
  const expect = (...steps: ScriptedReply[]) =>
    server.script(...steps, { text: `Answer ${++answers}.` });
  const saved = () => readSettings(settingsFile(dirname(workbench.userDataDir), 'Machine'));
  const firstSettings = saved();

  const openChat = async () => {
    await workbench.runMacro('newChat');
    await panel.locator('.welcome').waitFor();
    await focused(panel.locator('.composer textarea'));
  };
  /** The list may change by itself between the count and the click. */
  const clickAway = (buttons: Locator) =>
    eventually(async () => {
      await buttons.evaluateAll((all) => all[0]?.click());
      assert.equal(await buttons.count(), 0);
    });
  const restoreSettings = async () => {
    const now = saved();
    const changed = Object.keys({ ...firstSettings, ...now }).filter(
      (key) => key !== 'window.title' && !isDeepStrictEqual(now[key], firstSettings[key]),
    );
    if (changed.length === 0) return;
    await workbench.setSettings(
      Object.fromEntries(changed.map((key) => [key, firstSettings[key]])),
    );
  };

  return {
    ...workbench,
    folder,
    server,
    input,
    transcript,
    quickInput,
    button,
    write,
    read: (name: string) => readFileSync(join(folder, name), 'utf8'),
    /** The user's settings as they are on disk. */
    saved,
    /** Waits until the transcript shows `text`. */
    sees,
    idle,
    say,
    /** Scripts `steps`, and after them an answer like no other. */
    expect,
    /** Waits for that answer and the end of its run, and gives the last request. */
    answered,
    async run(text: string, ...steps: ScriptedReply[]) {
      expect(...steps);
      await say(text);
      return answered();
    },
    /** The line of a tool call, a subagent or anything else that unfolds. */
    row: (text: string | RegExp) => transcript.locator('summary', { hasText: text }).last(),
    /** Waits until the active editor shows `text`. */
    editorShows: (text: string | RegExp) =>
      page
        .locator('.editor-group-container.active .view-line', { hasText: text })
        .first()
        .waitFor(),
    clipboard,
    /** All the text of the editor that has the focus. */
    async editorText() {
      await page.evaluate('navigator.clipboard.writeText("")');
      return eventually(async () => {
        await page.keyboard.press('ControlOrMeta+A');
        await page.keyboard.press('ControlOrMeta+C');
        return (await clipboard()) || assert.fail('Nothing was copied.');
      });
    },
    /** Answers a save dialog. */
    async saveAs(name: string) {
      const field = quickInput.locator('.quick-input-box input');
      await eventually(async () => assert.match(await field.inputValue(), /\.md$/));
      await quickInput.locator('.monaco-list-row').first().waitFor();
      await field.fill(join(folder, name));
      await quickInput.getByRole('button', { name: 'OK' }).click();
    },
    async newChat() {
      await workbench.command('Loupe: New Chat');
      await panel.locator('.welcome').waitFor();
      await focused(input);
    },
    async pick(label: string) {
      await quickInput.locator('.monaco-list-row', { hasText: label }).first().click();
    },
    /** Fills in the editor's input box once it shows `prompt`. */
    async enter(prompt: string, text: string) {
      await quickInput.getByText(prompt).first().waitFor();
      await quickInput.locator('.quick-input-box input').fill(text);
      await page.keyboard.press('Enter');
    },
    async contextMenu(target: Locator, label: string) {
      await target.click({ button: 'right' });
      const item = page.getByRole('menuitem', { name: label });
      // A menu ignores the mouse for a moment after it opens.
      await item.hover();
      await page.keyboard.press('Enter');
      await item.waitFor({ state: 'detached' });
    },
    /** With `LOUPE_SCREENSHOTS` set, takes one in each theme, for a person to look at. */
    async capture(name: string) {
      if (!process.env.LOUPE_SCREENSHOTS) return;
      const showsPanel = await panel.locator('body').isVisible();
      for (const theme of ['high-contrast', 'light', 'dark'] as const) {
        await workbench.setTheme(theme);
        if (showsPanel) await panel.locator(`body.vscode-${theme}`).waitFor();
        await workbench.screenshot(`${name}-${theme}`);
      }
    },
    openChat,
    /** Goes back to the first files and settings, with no editor open and nothing to review. */
    async reset() {
      await page.evaluate('document.activeElement.blur()');
      await workbench.runMacro('tidy');
      await page.locator('.part.statusbar:focus-within').waitFor({ timeout: WAIT_MS / 3 });
      await openChat();
      await clickAway(button('Keep All'));
      // New Chat stays in a conversation that has only a draft.
      await input.fill('');
      await clickAway(panel.locator('.composer').getByRole('button', { name: /^Remove / }));
      restoreFiles(folder, files);
      await restoreSettings();
      server.reset();
      answers = 0;
    },
    async close() {
      await workbench.close();
      await cleanUp();
    },
  };
}

/** Leaves alone what is as it should be, since the editor reacts to every write. */
function restoreFiles(folder: string, files: Record<string, string>) {
  const names = Object.keys(files);
  const prune = (parent: string) => {
    for (const entry of readdirSync(join(folder, parent))) {
      const name = parent + entry;
      if (names.some((kept) => kept.startsWith(`${name}/`))) prune(`${name}/`);
      else if (!names.includes(name)) rmSync(join(folder, name), { recursive: true });
    }
  };
  prune('');
  for (const [name, text] of Object.entries(files)) {
    const path = join(folder, name);
    if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}

/**
 * One editor for a suite. Each test starts in an empty chat, with the suite's files and settings,
 * and none of its requests may be refused. With `chat: false`, a new editor opens no chat.
 */
export function useSession({ chat = true, ...options }: SessionOptions & { chat?: boolean }) {
  let isFit = false;
  let isShared = false;
  let current: Session | undefined;
  const start = async () => {
    await current?.close();
    current = undefined;
    Object.assign(session, (current = await startSession(options)));
    [isFit, isShared] = [true, false];
    if (chat) await session.openChat();
  };
  const controls = {
    /** For a test that needs no history, notes or keys. It costs nothing as the suite's first. */
    needsNewEditor: async () => void (isShared && (await start())),
    /** For a test that leaves the editor unfit for another. It costs nothing as the suite's last. */
    spoilsEditor: () => void (isFit = false),
  };
  const session = { ...controls } as Session & typeof controls;
  beforeEach(async () => {
    if (!isFit) return start();
    isShared = true;
    await session.reset().catch(async (error) => {
      console.warn(`Starting a new editor. See ${await session.screenshot('not-reset')}. ${error}`);
      await start();
    });
  });
  afterEach(async function () {
    const { state, title = '' } = this.currentTest ?? {};
    if (state === 'failed') {
      session.spoilsEditor();
      await session.screenshot(`failed-${title.replace(/\W+/g, '-').slice(0, 40)}`);
    }
    assert.deepEqual(current?.server.refused ?? [], []);
  });
  after(() => current?.close());
  return session;
}

export function calling(name: string, input: object): ScriptedReply {
  return { calls: [{ name, input }] };
}

/** A promise for a scripted reply to wait on. */
export function gate(): { opened: Promise<void>; open: () => void } {
  let open!: () => void;
  return { opened: new Promise((resolve) => (open = resolve)), open };
}

export function focused(target: Locator): Promise<void> {
  return eventually(async () =>
    assert.ok(await target.evaluate((it) => it.matches(':focus') && it.ownerDocument.hasFocus())),
  );
}

/** Retries `check` until it stops throwing. */
export async function eventually<T>(check: () => T | Promise<T>, limitMs = WAIT_MS): Promise<T> {
  for (const deadline = Date.now() + limitMs; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
