import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startSession } from '../../test/support/session';
import { sideBySide } from './sampling';
import { vsix } from './size';
import type { Row } from './table';

/** For the editor to finish starting its own extensions. */
const SETTLE_MS = 4000;

/** Runs in every frame. Loupe draws its welcome only once the host has sent the status. */
const STOPWATCH = `
  addEventListener('pointerdown', () => (globalThis.clickedAt = Date.now()), true);
  new MutationObserver((_, observer) => {
    if (!document.querySelector('.welcome')) return;
    observer.disconnect();
    console.log('ready at ' + Date.now());
  }).observe(document, { childList: true, subtree: true });`;

export async function opening(): Promise<Row[]> {
  const { page, reload, close } = await startSession({
    vsix: await vsix(),
    files: { 'cart.txt': 'total\n' },
    extensions: [join(__dirname, 'extensions', 'empty')],
  });
  await page.addInitScript(STOPWATCH);
  const click = (view: string) => page.locator(`.activitybar a[aria-label^="${view}"]`).click();
  const open = (view: string) => async () => {
    await reload();
    await sleep(SETTLE_MS);
    const ready = page.waitForEvent('console', (line) => line.text().startsWith('ready at '));
    await click(view);
    const readyAt = Number((await ready).text().split(' ')[2]);
    const ms = readyAt - (await page.evaluate<number>('clickedAt'));
    // Otherwise the next window would start with this view open.
    await click('Explorer');
    return { ms };
  };
  const { loupe, empty } = await sideBySide({ loupe: open('Loupe'), empty: open('Empty') }).finally(
    close,
  );
  return [{ measure: 'Click to ready, ms', value: loupe.ms, against: empty.ms, target: 1.25 }];
}
