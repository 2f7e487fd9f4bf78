import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startSession } from '../../test/support/session';
import { sideBySide } from './sampling';
import { vsix } from './size';
import type { Row } from './table';

/** For the editor to finish starting its own extensions. */
const SETTLE_MS = 6000;

const START_CLOCK = `addEventListener('pointerdown', () => (self.clickedAt = Date.now()), true)`;
/** Loupe draws its welcome only once the host has sent it the conversation and the status. */
const MS_UNTIL_READY = `document.querySelector('iframe.webview')?.contentDocument
  ?.querySelector('#active-frame')?.contentDocument
  ?.querySelector('.welcome') && Date.now() - clickedAt`;

export async function opening(): Promise<Row[]> {
  const { page, command, close } = await startSession({
    vsix: await vsix(),
    files: { 'cart.txt': 'total\n' },
    extensions: [join(__dirname, 'extensions', 'empty')],
  });
  await page.addInitScript(START_CLOCK);
  const click = (view: string) => page.locator(`.activitybar a[aria-label^="${view}"]`).click();
  const open = (view: string) => async () => {
    await Promise.all([page.waitForEvent('load'), command('Developer: Reload Window')]);
    await page.locator('.explorer-folders-view').waitFor();
    await sleep(SETTLE_MS);
    const ready = page.waitForFunction(MS_UNTIL_READY, undefined, { polling: 5 });
    await click(view);
    const ms = Number(await (await ready).jsonValue());
    // Otherwise the next window would start with this view open.
    await click('Explorer');
    return { ms };
  };
  const { loupe, empty } = await sideBySide({ loupe: open('Loupe'), empty: open('Empty') }).finally(
    close,
  );
  return [{ measure: 'Click to ready, ms', value: loupe.ms, against: empty.ms, target: 2 }];
}
