import * as l10n from '@vscode/l10n';
import type { Usage } from '../../kernel/message';
import type { Provider } from '../../kernel/provider';
import { Pause } from '../../kernel/scheduler';
import type { Profile } from '../../providers/profile';
import { isLocal, usesHttp } from '../../providers/transport/endpoint';
import type { Log } from '../log/log';
import { getOpenEntries } from '../log/recovery';
import { sumTotals } from '../log/totals';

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

/** Says once, for each hosted model, that its price is unknown and so the cap cannot act. */
export function warnIfUncapped(log: Log, profile: Profile, cap: number): void {
  const { usage } = sumTotals(getOpenEntries(log));
  if (!cap || !usage || usage.cost !== undefined || !usesHttp(profile) || isLocal(profile)) return;
  const text = l10n.t(
    'The price of {0} is unknown, so loupe.spendingCap cannot pause it. Add a price to its profile.',
    profile.model,
  );
  if (log.entries.some((entry) => entry.type === 'notice' && entry.text === text)) return;
  log.append({ type: 'notice', text });
}
