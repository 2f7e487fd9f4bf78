import * as l10n from '@vscode/l10n';
import { abortable } from '../../common/within';
import type { ReplyEvent } from '../../kernel/events';
import type { Provider } from '../../kernel/provider';

const SILENCE_MS = 10_000;

/**
 * Reports when the model has gone silent. While it is, the request is in `silent`, and to abort it
 * there sends it again within the same step. Nothing waits for a provider that ignores its signal.
 */
export function withSilenceShown(
  provider: Provider,
  silent: Set<AbortController>,
  silenceMs = SILENCE_MS,
): Provider {
  return {
    async reply(request, { signal, emit }) {
      for (let attempt = 1; ; attempt++) {
        signal.throwIfAborted();
        const current = new AbortController();
        const stop = () => current.abort(signal.reason);
        let dueAt = performance.now() + silenceMs;
        // Looking once a second costs less than moving a timer at every piece of a stream.
        const timer = setInterval(() => {
          const overdueMs = performance.now() - dueAt;
          if (overdueMs < 0 || silent.has(current)) return;
          silent.add(current);
          emit({ type: 'silence', ms: Math.round(silenceMs + overdueMs) });
        }, silenceMs / 10);
        const hear = (event: ReplyEvent) => {
          if (current.signal.aborted) return;
          dueAt = performance.now() + silenceMs + (event.type === 'retry' ? event.delayMs : 0);
          if (silent.delete(current)) emit({ type: 'silence', ms: 0 });
          if (event.type !== 'silence') emit(event);
        };
        signal.addEventListener('abort', stop);
        try {
          const replying = provider.reply(request, { signal: current.signal, emit: hear });
          return await abortable(replying, current.signal);
        } catch (error) {
          if (signal.aborted || !current.signal.aborted) throw error;
          emit({ type: 'retry', attempt, delayMs: 0, cause: l10n.t('The model was silent.') });
        } finally {
          clearInterval(timer);
          silent.delete(current);
          signal.removeEventListener('abort', stop);
        }
      }
    },
  };
}
