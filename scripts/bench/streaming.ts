import type { Browser } from 'playwright-core';
import type { ToPanel, Update } from '../../src/protocol';
import { buildPanel, openPanel, type Files } from '../../test/support/panel-page';
import { IDLE, live, stored } from '../../test/support/panel-samples';
import { launchChromium } from '../editor/chromium';
import { sideBySide } from './sampling';
import { ANSWER, runsOf } from './storage';
import type { Row } from './table';

const REPLY = ANSWER.repeat(20).match(/.{1,20}/gs)!;
const ENTRIES_PER_FRAME = 100;

export async function streaming(): Promise<Row[]> {
  const files = await buildPanel();
  const browser = await launchChromium();
  const { few, some, many } = await sideBySide({
    few: () => streamAfter(50, browser, files),
    some: () => streamAfter(500, browser, files),
    many: () => streamAfter(5000, browser, files),
  }).finally(() => browser.close());
  return [
    { measure: 'CPU per piece, against 50, ms', value: many.cpu, against: few.cpu, target: 1.5 },
    { measure: 'Heap, against 50, MiB', value: many.heap, against: few.heap },
    { measure: 'Heap, against 500, MiB', value: many.heap, against: some.heap, target: 1.1 },
    { measure: 'DOM nodes, against 500', value: many.nodes, against: some.nodes, target: 1.1 },
  ];
}

/** Every message passes through the page, as in a conversation that grew with the panel open. */
async function streamAfter(messages: number, browser: Browser, files: Files) {
  const page = await browser.newPage({ viewport: { width: 360, height: 720 } });
  await openPanel(page, files);
  const oneEachFrame = (all: ToPanel[]) =>
    page.evaluate(async (json) => {
      for (const data of JSON.parse(json)) {
        dispatchEvent(new MessageEvent('message', { data }));
        await new Promise(requestAnimationFrame);
      }
    }, JSON.stringify(all));
  const batch = (updates: Update[]): ToPanel => ({ type: 'updates', updates });
  const stream = () =>
    oneEachFrame([
      batch(live({ type: 'step' })),
      ...REPLY.map((text) => batch(live({ type: 'text', text }))),
    ]);

  await oneEachFrame([
    { type: 'show', conversation: 'bench', updates: [], earlier: false },
    { type: 'status', status: { ...IDLE, running: true } },
  ]);
  // Otherwise only the long conversation would have its code compiled by now.
  await stream();
  const log = stored(runsOf(messages));
  while (log.length) await oneEachFrame([batch(log.splice(0, ENTRIES_PER_FRAME))]);

  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const metric = async (wanted: string) => {
    const { metrics } = await devtools.send('Performance.getMetrics');
    return metrics.find(({ name }) => name === wanted)!.value;
  };
  await devtools.send('HeapProfiler.collectGarbage');
  const before = await metric('TaskDuration');
  await stream();
  const cpu = (((await metric('TaskDuration')) - before) * 1000) / REPLY.length;
  await devtools.send('HeapProfiler.collectGarbage');
  const [heap, nodes] = [(await metric('JSHeapUsedSize')) / 2 ** 20, await metric('Nodes')];
  await page.getByText(`Question ${Math.ceil(messages / 4) - 1}:`).waitFor();
  await page.close();
  return { cpu, heap, nodes };
}
