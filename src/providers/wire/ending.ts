import * as l10n from '@vscode/l10n';
import type { Block, Usage } from '../../kernel/message';
import type { Reply } from '../../kernel/provider';
import { ProviderError } from '../transport/errors';
import { asAmount, asRecord } from './loose';
import { BARE_CALL, CALL_START, trimOpening } from './text-calls';

const MAX_REASON_CHARS = 100;

/** Gateways pass on the words of the API behind them, so all formats share one list. */
const REASONS: [Reply['stop'], RegExp][] = [
  ['end', /^(stop(_sequence)?|end(_turn)?|eos(_token)?|complete|tool_(calls?|use)|function_call)$/],
  ['length', /^((model_)?length|max_(output_)?tokens|model_context_window_exceeded|pause_turn)$/],
  ['refusal', /^(refusal|content_filter(ed)?|guardrail_intervened|sensitive|blocklist|spii)$/],
  ['refusal', /^(image_)?(safety|recitation|prohibited_content)$/],
];

/** Any reason that is not known to be harmless is a failed attempt. */
export function readStop(reason: string): Reply['stop'] {
  // Gemini adds its own reason after a colon.
  const kind = reason.toLowerCase().replace(/:.*/s, '');
  const [stop] = REASONS.find(([, pattern]) => pattern.test(kind)) ?? [];
  if (stop) return stop;
  throw brokeOff(reason);
}

/** A server may announce calls and lose them. One that is left in the text is read later. */
export function checkCallsArrived(reason: string, blocks: Block[]): void {
  if (!/^(tool_(calls?|use)|function_call)$/i.test(reason)) return;
  const hasMarkup = (text: string) =>
    CALL_START.test(text) || trimOpening(text.replace(/.*<\/think>/s, '')).startsWith(BARE_CALL);
  const isCall = (block: Block) =>
    block.type === 'tool_call' || (block.type === 'text' && hasMarkup(block.text));
  if (!blocks.some(isCall)) throw brokeOff(l10n.t('{0}, with no call', reason));
}

function brokeOff(reason: string): ProviderError {
  const message = l10n.t(
    'The model broke off its reply. Retry, or select another model. ({0})',
    reason.slice(0, MAX_REASON_CHARS),
  );
  return new ProviderError(message, { transient: true, fix: 'selectModel' });
}

/** The counts of Chat Completions or of Responses, which differ only in their names. */
export function readUsage(usage: Record<string, unknown>): Usage {
  const input = asAmount(usage.prompt_tokens ?? usage.input_tokens) ?? 0;
  const written = asAmount(usage.completion_tokens ?? usage.output_tokens) ?? 0;
  const cache = asRecord(usage.prompt_tokens_details ?? usage.input_tokens_details);
  const cost = readCost(usage);
  return {
    input,
    // Gemini and xAI charge for thinking, and count it only in the total.
    output: Math.max(written, (asAmount(usage.total_tokens) ?? 0) - input),
    cacheRead: asAmount(cache.cached_tokens ?? usage.prompt_cache_hit_tokens) ?? 0,
    cacheWrite: asAmount(cache.cache_write_tokens) ?? 0,
    ...(cost !== undefined && { cost }),
  };
}

/** With the user's own key, OpenRouter's `cost` is only its fee. Otherwise the details repeat it. */
function readCost(usage: Record<string, unknown>): number | undefined {
  const cost = asAmount(usage.cost);
  const upstream = asAmount(asRecord(usage.cost_details).upstream_inference_cost);
  if (usage.is_byok === true) return upstream === undefined ? undefined : upstream + (cost ?? 0);
  return cost === 0 && usage.is_byok !== false ? (upstream ?? 0) : cost;
}
