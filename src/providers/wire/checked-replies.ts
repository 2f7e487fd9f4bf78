import * as l10n from '@vscode/l10n';
import * as z from 'zod/mini';
import type { Provider } from '../../kernel/provider';

const block = z.discriminatedUnion('type', [
  z.object({ type: z.literal(['text', 'thinking']), text: z.string() }),
  z.object({ type: z.literal('tool_call'), id: z.string(), name: z.string(), input: z.string() }),
  z.object({ type: z.literal('image'), mediaType: z.string(), base64: z.string() }),
]);
const reply = z.object({ blocks: z.array(block) });

const amount = z.catch(z.optional(z.number()), undefined);
const counts = { input: z.catch(z.number(), 0), output: z.catch(z.number(), 0) };
const usage = z.object({ ...counts, cacheRead: amount, cacheWrite: amount, cost: amount });

/** For a provider from another extension, whose replies are stored for good. */
export function withCheckedReplies(provider: Provider, name: string): Provider {
  return {
    async reply(request, options) {
      const given = await provider.reply(request, options);
      const [fault] = reply.safeParse(given).error?.issues ?? [];
      // Invalid usage is dropped, and the reply is kept.
      if (!fault) return { ...given, usage: usage.safeParse(given.usage).data };
      throw new Error(
        l10n.t(
          'The provider "{0}" gave a malformed reply (at {1}). Update the extension that adds it, or select another model.',
          name,
          ['reply', ...fault.path].join('.'),
        ),
      );
    },
  };
}
