import type * as Formatter from './formatter';
import { listen } from './host';

const page = globalThis as { formatter?: typeof Formatter };

/** The host supplies it, in the page or in a message, before any text that needs it. */
export function formatter(): typeof Formatter {
  return page.formatter!;
}

export function hasFormatter(): boolean {
  return Boolean(page.formatter);
}

/** The script gets no nonce. The page's policy names its hash, so no other text can run. */
export function acceptFormatter(): void {
  listen((message) => {
    if (message.type !== 'formatter') return;
    document.head.appendChild(document.createElement('script')).text = message.script;
  });
}
