import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { Browser, BrowserContext, Page } from 'playwright-core';
import { bundlePanel } from '../../scripts/build';
import { launchChromium } from '../../scripts/editor/chromium';
import { scratchFolder } from '../../scripts/programs';
import type { FromPanel, Status, ToPanel } from '../../src/protocol';
import { IDLE, stored, type Body } from './panel-samples';

/** The variables that the panel uses, as a real webview got them from the default themes. */
export const THEMES: Record<string, { classes: string; variables: Record<string, string> }> =
  JSON.parse(readFileSync('test/fixtures/panel-themes.json', 'utf8'));

const PAGE_ENTRIES = 300;
const CSP =
  "default-src 'none'; script-src 'nonce-n'; style-src 'self'; font-src 'self'; img-src data: blob:";

export type Files = Record<string, Buffer>;
type Posted<T> = FromPanel & { type: T };
export type Panel = Awaited<ReturnType<typeof openPanel>>;

interface Start {
  log?: Body[];
  status?: Partial<Status>;
  l10n?: Record<string, string>;
}

export async function buildPanel(): Promise<Files> {
  const dist = scratchFolder('panel');
  await bundlePanel(dist);
  return Object.fromEntries(
    readdirSync(dist).map((name) => [name, readFileSync(join(dist, name))]),
  );
}

/** Call inside `describe`. Pages close after each test, which fails if one of them had an error. */
export function usePanel(): (start?: Start) => Promise<Panel> {
  let browser: Browser;
  let context: BrowserContext;
  let files: Files;
  const opened: Panel[] = [];
  before(async () => {
    files = await buildPanel();
    browser = await launchChromium();
    context = await browser.newContext({ viewport: { width: 360, height: 720 } });
    // A window is slow to open, so this holds one open and each test gets a tab.
    await context.newPage();
  });
  afterEach(async () => {
    for (const { page, faults } of opened.splice(0)) {
      await page.close();
      assert.deepEqual(faults, []);
    }
  });
  after(() => browser.close());
  return async (start = {}) => {
    const page = await context.newPage();
    opened.push(await openPanel(page, files, start));
    return opened.at(-1)!;
  };
}

/** Plays the host: it pages through `log`, and knows of every file but those named `missing`. */
export async function openPanel(page: Page, files: Files, start: Start = {}) {
  const log = stored(start.log ?? []);
  const posted: FromPanel[] = [];
  const faults: string[] = [];
  const loaded: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (line) => line.type() === 'error' && faults.push(line.text()));

  /** Resolves once the panel has drawn the messages. */
  const tell = (...messages: ToPanel[]) =>
    page.evaluate(async (json) => {
      for (const data of JSON.parse(json)) dispatchEvent(new MessageEvent('message', { data }));
      await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    }, JSON.stringify(messages));
  const pageBefore = (end: number) => ({
    updates: log.slice(Math.max(0, end - PAGE_ENTRIES), end),
    earlier: end > PAGE_ENTRIES,
  });
  const newest = (): ToPanel => ({ type: 'show', conversation: 'a', ...pageBefore(log.length) });
  const answerTo = (message: FromPanel): ToPanel | undefined => {
    if (message.type === 'latest') return newest();
    if (message.type === 'earlier') return { type: 'earlier', ...pageBefore(message.before) };
    if (message.type === 'later') {
      const end = message.after + 1 + PAGE_ENTRIES;
      return { type: 'later', updates: log.slice(message.after + 1, end), later: end < log.length };
    }
    if (message.type !== 'checkCitations') return undefined;
    const verdicts = message.checks.map(({ id, citation }) => [
      id,
      citation.includes('missing') ? { kind: 'notFound' } : { kind: 'holds', target: citation },
    ]);
    return { type: 'citations', verdicts: Object.fromEntries(verdicts) };
  };
  await page.exposeFunction('toHost', async (message: FromPanel) => {
    posted.push(message);
    const answer = answerTo(message);
    if (answer) await tell(answer).catch(() => undefined);
  });

  const bundle = start.l10n ? JSON.stringify(start.l10n) : '';
  const html = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Loupe</title>
    <meta http-equiv="Content-Security-Policy" content="${CSP}">
    <link rel="stylesheet" href="panel.css"><div id="root" data-l10n='${bundle}'
      ></div>
    <script nonce="n">acquireVsCodeApi = () => ({ postMessage: toHost,
      getState: () => JSON.parse(sessionStorage.state ?? null),
      setState: (state) => (sessionStorage.state = JSON.stringify(state)) })</script>
    <script type="module" nonce="n" src="panel.js"></script>`;
  await page.route('**', (route) => {
    const name = new URL(route.request().url()).pathname.slice(1);
    loaded.push(name);
    if (name && !files[name]) faults.push(`Loaded ${route.request().url()}`);
    const contentType = `text/${extname(name).slice(1).replace('js', 'javascript') || 'html'}`;
    return route.fulfill({ contentType, body: files[name] ?? html });
  });
  await page.goto('http://localhost/');

  const all = <T extends FromPanel['type']>(type: T) =>
    posted.filter((message): message is Posted<T> => message.type === type);
  const panel = {
    page,
    faults,
    /** The names of the files that the page has fetched. */
    loaded,
    tell,
    input: page.getByRole('textbox', { name: 'Message' }),
    log: page.getByRole('log'),
    button: (name: string) => page.getByRole('button', { name, exact: true }),
    status: (status: Partial<Status>) => tell({ type: 'status', status: { ...IDLE, ...status } }),
    append(...bodies: Body[]) {
      const updates = stored(bodies, log.length);
      log.push(...updates);
      return tell({ type: 'updates', updates });
    },
    /** What the panel has posted of this type, up to now. */
    async posted<T extends FromPanel['type']>(type: T) {
      await page.evaluate("toHost({ type: 'flush' })");
      return all(type);
    },
    async theme(kind: string) {
      await page.evaluate(({ classes, variables }) => {
        document.body.className = classes;
        const declarations = Object.entries(variables).map((pair) => pair.join(':'));
        document.documentElement.style.cssText = declarations.join(';');
      }, THEMES[kind]!);
    },
  };
  await panel.theme('dark');
  await tell(
    newest(),
    { type: 'status', status: { ...IDLE, ...start.status } },
    { type: 'draft', draft: { text: '', attachments: [] }, writer: 'page' },
  );
  return panel;
}
