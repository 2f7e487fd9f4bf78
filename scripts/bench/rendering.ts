import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser } from 'playwright-core';
import type { ToPanel } from '../../src/protocol';
import { buildPanel, openPanel, type Files } from '../../test/support/panel-page';
import { live, reply, stored } from '../../test/support/panel-samples';
import { launchChromium } from '../editor/chromium';
import { sideBySide } from './sampling';
import type { Row } from './table';

const TARGET_MS = 200;
const STREAMED_PIECES = 40;
const LAST_WORDS = 'That is all.';

const repeat = (count: number, write: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => write(i)).join('');
const fill = (write: (i: number) => string) => repeat(50_000, write).slice(0, 2e6);

const TEXTS = {
  'a 5,000-row table': `| # | File | Status | Note |\n| -: | - | - | - |\n${repeat(
    5000,
    (i) => `| ${i} | \`module${i}\` | **changed** | Moved ${i % 97} lines to a helper |\n`,
  )}`,
  'a 2 MB reply': fill(
    (i) =>
      `## Step ${i}\n\n${'The **total** is rounded in `round()`, once for each cart. '.repeat(6)}\n\n- See src/cart.ts:${i + 1}\n- Then test it\n\n~~~ts\nconst total${i} = round(sum(items) * 1.2);\n~~~\n\n`,
  ),
  '2 MB of code': `~~~ts\n${fill((i) => `export const total${i} = round(sum(items) * 1.2);\n`)}\n~~~`,
  '2 MB in one line': fill((i) => `and the total of cart ${i} is rounded once too, `),
};

/** The longest that the page's main thread is busy in one go. */
export async function rendering(): Promise<Row[]> {
  const files = await buildPanel();
  const browser = await launchChromium();
  const rows: Row[] = [];
  try {
    for (const [name, text] of Object.entries(TEXTS)) {
      const whole = `${text}\n\n${LAST_WORDS}`;
      const { sent, streamed } = await sideBySide({
        sent: () => measure(browser, files, [finish(whole)]),
        streamed: () => measure(browser, files, [...stream(whole), finish(whole)]),
      });
      rows.push(
        { measure: `Longest task, ${name} at once, CPU ms`, value: sent.cpu, target: TARGET_MS },
        {
          measure: `Longest task, ${name} streamed, CPU ms`,
          value: streamed.cpu,
          target: TARGET_MS,
        },
      );
    }
  } finally {
    await browser.close();
  }
  return rows;
}

function stream(text: string): ToPanel[] {
  const size = Math.ceil(text.length / STREAMED_PIECES);
  return Array.from({ length: STREAMED_PIECES }, (_, i) => ({
    type: 'updates',
    updates: live({ type: 'text', text: text.slice(i * size, (i + 1) * size) }),
  }));
}

function finish(text: string): ToPanel {
  return { type: 'updates', updates: stored([reply(text), { type: 'end', outcome: 'done' }]) };
}

/** From the first message until all is drawn, scrolled through and laid out at another width. */
async function measure(browser: Browser, files: Files, messages: ToPanel[]) {
  const page = await browser.newPage({ viewport: { width: 360, height: 720 } });
  const { tell, log } = await openPanel(page, files);
  await browser.startTracing(page, { categories: ['disabled-by-default-devtools.timeline'] });
  for (const message of messages) await tell(message);
  // Not through a locator, whose own search of the page would be the longest task.
  while (await page.evaluate('!!document.querySelector(".prose[aria-busy]")')) await sleep(200);
  await page.setViewportSize({ width: 700, height: 720 });
  for (const share of [0.75, 0.5, 0.25, 0]) {
    await page.evaluate(
      `{ const log = document.querySelector('[role=log]'); log.scrollTop = log.scrollHeight * ${share}; }`,
    );
    await tell();
  }
  const { traceEvents } = JSON.parse(String(await browser.stopTracing())) as Trace;
  if (!(await log.textContent())?.includes(LAST_WORDS)) throw new Error('The end was not drawn.');
  await page.close();

  const main = traceEvents.filter(({ args }) => args?.name === 'CrRendererMain');
  const tasks = traceEvents.filter(
    ({ name, pid, tid }) => name === 'RunTask' && main.some((m) => m.pid === pid && m.tid === tid),
  );
  if (tasks.length === 0) throw new Error('The trace has no tasks.');
  return { cpu: tasks.reduce((most, { tdur = 0 }) => Math.max(most, tdur), 0) / 1000 };
}

interface Trace {
  /** `tdur` is the thread's CPU time, in microseconds. */
  traceEvents: {
    name: string;
    pid: number;
    tid: number;
    tdur?: number;
    args?: { name?: string };
  }[];
}
