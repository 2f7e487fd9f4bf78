import * as l10n from '@vscode/l10n';
import { getCalls, type Usage } from '../../kernel/message';
import type { Provider } from '../../kernel/provider';
import { Pause } from '../../kernel/scheduler';
import { CAUTIOUS_PRICE, isMetered } from '../../providers/catalog/cost';
import type { Profile } from '../../providers/profile';
import type { Log } from '../log/log';
import { getOpenEntries } from '../log/recovery';
import { noteOnce } from './learning';

/** A cap of 0 is no cap. */
export function withSpendingCap(provider: Provider, cap: number, spent: () => number): Provider {
  return {
    async reply(request, options) {
      if (cap <= 0 || spent() < cap) return provider.reply(request, options);
      const cost = spent().toFixed(2);
      throw new Pause(l10n.t('Paused: this run has cost ${0}, and the cap is ${1}.', cost, cap));
    },
  };
}

/** For calls whose replies are not stored, so that they still count. */
export function withUsageRecorded(provider: Provider, record: (usage: Usage) => void): Provider {
  return {
    async reply(request, options) {
      const reply = await provider.reply(request, options);
      if (reply.usage) record(reply.usage);
      return reply;
    },
  };
}

/** Says once, for each hosted model, what the cap has to go by when its price is unknown. */
export function warnIfUncapped(log: Log, profile: Profile, cap: number): void {
  if (!cap || !isMetered(profile)) return;
  const replies = getOpenEntries(log).flatMap((entry) =>
    entry.type === 'message' && entry.message.role === 'assistant' && !entry.thread
      ? [entry.message]
      : [],
  );
  if (replies.some(({ usage }) => usage?.estimated)) {
    const text = l10n.t(
      'The price of {0} is unknown, so its cost is estimated at ${1} per million tokens in and ${2} out. Add a price to its profile.',
      profile.model,
      CAUTIOUS_PRICE.input,
      CAUTIOUS_PRICE.output,
    );
    noteOnce(log, text);
  } else if (replies.some((reply) => !reply.usage && getCalls(reply).length > 0)) {
    const text = l10n.t(
      '{0} reports no token counts, so loupe.spendingCap cannot pause it.',
      profile.model,
    );
    noteOnce(log, text);
  }
}
