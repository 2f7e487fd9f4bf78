import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { FrameLocator, Page } from 'playwright-core';
import { launchChromium } from '../../scripts/editor/chromium';
import { startCodeServer } from '../../scripts/editor/code-server';
import { patchSettings, QUIET, settingsFile, type Settings } from '../../scripts/editor/settings';
import { cleanEnvironment, ROOT, scratchFolder } from '../../scripts/programs';

const START_MS = 90_000;
const F1_KEY_CODE = 112;
/** How long a test waits for anything. Shorten it to see failures sooner. */
export const WAIT_MS = Number(process.env.LOUPE_WAIT_MS ?? 90_000);

const THEMES = {
  light: { name: 'Visual Studio Light', className: 'vs' },
  dark: { name: 'Visual Studio Dark', className: 'vs-dark' },
  'high-contrast': { name: 'Default High Contrast', className: 'hc-black' },
  'high-contrast-light': { name: 'Default High Contrast Light', className: 'hc-light' },
};

export interface WorkbenchOptions {
  /** A folder, or a `.code-workspace` file. */
  folder: string;
  settings?: Settings;
  /** Written only on the local side of this remote window. */
  localSettings?: Settings;
  /** Added to an environment that holds nothing of this machine's but PATH. */
  env?: Record<string, string>;
  /** Defaults to `LOUPE_VSIX`, then to `loupe.vsix`. */
  vsix?: string;
  /** More extensions, as `.vsix` files or folders. */
  extensions?: string[];
  /** `false` opens the folder in Restricted Mode. */
  trust?: boolean;
  /** The language that extensions see, such as `zh-cn`. */
  locale?: string;
  /** Lists of command ids, by the name that `runMacro` takes. At most 12. */
  macros?: Record<string, string[]>;
}

export interface Workbench {
  page: Page;
  /** Loupe's view, once it is open. It stays valid across reloads. */
  panel: FrameLocator;
  userDataDir: string;
  /** Runs the palette's first command whose label contains `title`. */
  command(title: string): Promise<void>;
  /** Starts one of `macros`, wherever the focus is. Unlike the palette, it waits for extensions. */
  runMacro(name: string): Promise<void>;
  openFile(name: string): Promise<void>;
  /** Resolves once the editor has taken the settings in. `undefined` removes one. */
  setSettings(patch: Settings): Promise<void>;
  setTheme(kind: keyof typeof THEMES): Promise<void>;
  reload(): Promise<void>;
  /** A crash, with no chance to clean up. Follow it with `reload`. `SIGSTOP` is a hang. */
  killExtensionHost(signal?: 'SIGKILL' | 'SIGSTOP'): void;
  /** Writes `test-results/<name>.png` and returns its path. */
  screenshot(name: string): Promise<string>;
  close(): Promise<void>;
}

/** Installs the packaged extension into a new code-server and opens it in Chromium. */
export async function startWorkbench(options: WorkbenchOptions): Promise<Workbench> {
  const { folder, extensions = [], trust = true, locale, macros = {} } = options;
  const vsix = resolve(options.vsix ?? process.env.LOUPE_VSIX ?? join(ROOT, 'loupe.vsix'));
  if (!existsSync(vsix)) throw new Error(`${vsix} is missing. Run "npm run package" first.`);

  const profile = scratchFolder('workbench');
  let revision = 0;
  // code-server watches only `Machine`, and reads `application`-scoped settings only from `User`.
  // The revision in the window's title tells when a change has arrived.
  const writeSettings = (patch: Settings) => {
    const others = Object.entries(patch).filter(([key]) => !key.startsWith('loupe.'));
    patchSettings(settingsFile(profile, 'User'), Object.fromEntries(others));
    const title = `\${rootName} (${++revision})`;
    patchSettings(settingsFile(profile, 'Machine'), { ...patch, 'window.title': title });
  };
  writeSettings({
    ...QUIET,
    // Without a GPU, each frame of an animation is drawn by the CPU.
    'editor.cursorBlinking': 'solid',
    'editor.minimap.enabled': false,
    'workbench.reduceMotion': 'on',
    'remote.autoForwardPorts': false,
    'security.workspace.trust.startupPrompt': 'never',
    ...options.settings,
  });

  patchSettings(settingsFile(profile, 'User'), options.localSettings ?? {});
  const keybindings = Object.values(macros).map((commands, index) => ({
    key: `ctrl+shift+alt+f${index + 1}`,
    command: 'runCommands',
    args: { commands },
  }));
  writeFileSync(join(profile, 'data', 'User', 'keybindings.json'), JSON.stringify(keybindings));
  const isPackaged = (path: string) => path.endsWith('.vsix');
  for (const path of extensions.filter((path) => !isPackaged(path))) {
    cpSync(path, join(profile, 'extensions', basename(path)), { recursive: true });
  }
  const browser = await launchChromium();
  const server = await startCodeServer({
    profile,
    env: { ...cleanEnvironment(profile), ...options.env },
    install: [vsix, ...extensions.filter(isPackaged)],
    args: trust ? ['--disable-workspace-trust'] : [],
  }).catch(async (error) => {
    await browser.close();
    throw error;
  });
  const close = async () => {
    await browser.close();
    await server.stop();
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  };

  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    reducedMotion: 'reduce',
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  context.setDefaultTimeout(WAIT_MS);
  context.setDefaultNavigationTimeout(START_MS);
  const page = await context.newPage();
  // What a language pack sets. Extensions follow it, and the editor's own labels stay English.
  if (locale)
    await page.addInitScript(`globalThis._VSCODE_NLS_LANGUAGE = ${JSON.stringify(locale)}`);
  page.on('dialog', (dialog) => void dialog.accept());
  const settled = async () => {
    await page.waitForFunction((end) => document.title.endsWith(end), `(${revision})`);
  };
  const ready = async () => {
    await page.locator('.monaco-workbench .statusbar-item').first().waitFor({ timeout: START_MS });
    await settled();
  };
  const setSettings = (patch: Settings) => {
    writeSettings(patch);
    return settled();
  };

  // The list is not refreshed when an extension registers late, and a view may take the focus.
  const pick = async (query: string, label: string) => {
    const widget = page.locator('.quick-input-widget');
    const row = widget.locator('.monaco-list-row .label-name', { hasText: label }).first();
    for (const deadline = Date.now() + WAIT_MS; ;) {
      try {
        if (await widget.isVisible()) await page.keyboard.press('Escape');
        await page.keyboard.press('F1');
        await widget.locator('.quick-input-box input').fill(query, { timeout: 5000 });
        await row.click({ timeout: 5000 });
        return;
      } catch (cause) {
        if (Date.now() > deadline)
          throw new Error(`The palette does not offer "${label}".`, { cause });
      }
    }
  };

  try {
    const kind = folder.endsWith('.code-workspace') ? 'workspace' : 'folder';
    await page.goto(`${server.url}/?${new URLSearchParams({ [kind]: folder })}`);
    await ready();
  } catch (error) {
    await close();
    throw error;
  }

  return {
    page,
    panel: panelIn(page),
    userDataDir: join(profile, 'data'),
    command: (title) => pick(`>${title}`, title),
    async runMacro(name) {
      const index = Object.keys(macros).indexOf(name);
      const held = { ctrlKey: true, shiftKey: true, altKey: true };
      const key = {
        keyCode: F1_KEY_CODE + index,
        code: `F${index + 1}`,
        ...held,
        bubbles: true,
        cancelable: true,
      };
      // The editor cancels the event once it has read the bindings, and takes the key.
      await page.waitForFunction(
        (key) => !document.body.dispatchEvent(new KeyboardEvent('keydown', key)),
        key,
      );
    },
    async openFile(name) {
      await pick(name, basename(name));
      await page
        .locator('.tab.active', { hasText: basename(name) })
        .first()
        .waitFor();
    },
    setSettings,
    async setTheme(kind) {
      await setSettings({ 'workbench.colorTheme': THEMES[kind].name });
      await page.locator(`.monaco-workbench.${THEMES[kind].className}`).waitFor();
    },
    async reload() {
      await page.reload();
      await ready();
    },
    killExtensionHost(signal = 'SIGKILL') {
      const hosts = extensionHostsUnder(server.pid);
      if (hosts.length === 0) throw new Error('No extension host is running.');
      for (const pid of hosts) process.kill(pid, signal);
    },
    async screenshot(name) {
      const path = join(ROOT, 'test-results', `${name}.png`);
      await page.screenshot({ path });
      return path;
    },
    close,
  };
}

function panelIn(page: Page): FrameLocator {
  // A map that is opened later is the second.
  return page
    .locator('iframe.webview[src*="extensionId=loupe.loupe"]')
    .first()
    .contentFrame()
    .frameLocator('#active-frame');
}

function extensionHostsUnder(root: number): number[] {
  const processes = execFileSync('ps', ['-Awwo', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
  const search = (parent: number): number[] =>
    processes
      .filter(([, ppid]) => Number(ppid) === parent)
      .flatMap(([pid, , ...args]) =>
        args.includes('--type=extensionHost') ? [Number(pid)] : search(Number(pid)),
      );
  return search(root);
}
