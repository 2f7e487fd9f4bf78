import { setTimeout as sleep } from 'node:timers/promises';
import * as l10n from '@vscode/l10n';
import { getErrorMessage } from '../../kernel/events';
import type { Provider } from '../../kernel/provider';
import { ProviderError } from './errors';

const MAX_RETRIES = 5;
const FIRST_DELAY_MS = 1000;
const MAX_DELAY_MS = 5 * 60_000;

/** Retries an error that has `transient: true`, or the `status` of a rate limit or an outage. */
export function withRetry(provider: Provider, firstDelayMs = FIRST_DELAY_MS): Provider {
  return {
    async reply(request, options) {
      const { signal, emit } = options;
      for (let attempt = 1; ; attempt++) {
        try {
          return await provider.reply(request, options);
        } catch (error) {
          const fault = Object(error) as Partial<ProviderError & { status: number }>;
          const { status = 0, transient = status === 429 || status >= 500 } = fault;
          if (!transient || signal.aborted || attempt > MAX_RETRIES) throw error;

          const cause = getErrorMessage(error);
          const backOffMs = firstDelayMs * 2 ** (attempt - 1) * (1 + Math.random() / 4);
          const delayMs = Math.round(fault.retryAfterMs ?? backOffMs);
          if (delayMs > MAX_DELAY_MS) {
            const minutes = Math.ceil(delayMs / 60_000);
            const message = l10n.t('{0} The server asks to wait {1} minutes.', cause, minutes);
            throw new ProviderError(message, { fix: 'selectModel' });
          }
          emit({ type: 'retry', attempt, delayMs, cause });
          await sleep(delayMs, undefined, { signal });
        }
      }
    },
  };
}
