import * as l10n from '@vscode/l10n';
import type { Facts } from '../profile';

/** The button that cures a failed run. Retry is always offered too. */
export type Fix = 'selectModel' | 'setKey' | 'checkConnection' | 'openSettings';

export interface Remedy {
  fix?: Fix;
  /** The same request may succeed later. */
  transient?: boolean;
  /** Any other request would fail too. */
  blocksAll?: boolean;
  retryAfterMs?: number;
}

/** Its message is for the user: it names the cause and the cure, and holds no key. */
export class ProviderError extends Error implements Remedy {
  declare readonly fix?: Remedy['fix'];
  declare readonly transient?: boolean;
  declare readonly blocksAll?: boolean;
  declare readonly retryAfterMs?: number;

  constructor(message: string, remedy: Remedy = {}) {
    super(message);
    Object.assign(this, remedy);
  }
}

/** What a failed request showed, and later requests must heed. */
export interface Lesson {
  facts: Facts;
  /** The server no longer accepts the reasoning that it gave out earlier. */
  dropsThinking?: true;
  /** The fault lies with this conversation, not with the model. */
  onlyThisRun?: true;
}

/** A failure that a changed request avoids. Its message says what changes. */
export class Correctable extends ProviderError {
  constructor(
    message: string,
    readonly lesson: Lesson,
  ) {
    super(message, { fix: 'selectModel' });
  }
}

/** Thrown by an adapter for an error inside a stream, in the shape that both SDKs use. */
export class StreamFault extends Error {
  constructor(readonly error: unknown) {
    super();
  }
}

export function createEarlyEndError(): ProviderError {
  const message = l10n.t('The reply ended before it was complete.');
  return new ProviderError(message, { transient: true, fix: 'checkConnection' });
}
