import type { Request } from '../../kernel/provider';
import type { Profile } from '../profile';
import { hasImages, joinText } from '../request';
import type { Fault } from './fault';

export type FaultKind =
  | 'key'
  | 'quota'
  | 'rate'
  | 'denied'
  | 'outage'
  | 'model'
  | 'overflow'
  | 'images'
  | 'badImage'
  | 'tools'
  | 'schema'
  | 'staleThinking'
  | 'summary'
  | 'effort'
  | 'reasoning'
  | 'workspace'
  | 'other';

type Rules = [FaultKind, RegExp][];

const BY_CODE: Rules = [
  ['key', /^(authentication_error|invalid_api_key|api_key_invalid)$/],
  ['quota', /^(insufficient_quota|credit_balance_\w+|\w*(usage|spend)_limit_(exceeded|reached))$/],
  ['overflow', /^(context_length_exceeded|request_too_large|exceed_context_size_error)$/],
  ['overflow', /^model_max_prompt_tokens_exceeded$/],
  ['model', /^(model_not_found|deploymentnotfound)$/],
  ['staleThinking', /^invalid_encrypted_content$/],
  // The last two are Groq's, for a reply that it could not parse.
  ['outage', /^(overloaded_error|tool_use_failed|output_parse_failed)$/],
  ['schema', /^invalid_function_parameters$/],
];

const BY_STATUS: Partial<Record<number, FaultKind>> = {
  401: 'key',
  402: 'quota',
  403: 'denied',
  408: 'outage',
  409: 'outage',
  413: 'overflow',
  429: 'rate',
};

const BY_WORDING: Rules = [
  ['workspace', /anthropic-workspace-id/i],
  ['key', /invalid.api.key|api.key.(not.valid|invalid)|(a valid|incorrect) api key/i],
  ['quota', /credit balance|specified [\w ]*usage limit|insufficient (balance|credit)/i],
  // Before overflow, as some rate limits speak of too many tokens.
  ['rate', /rate.?limit|too many requests/i],
  ['overflow', /(prompt|input|request) (is )?too (long|large)|too many (input )?tokens/i],
  ['overflow', /maximum (context|prompt) length|model token limit|input token count.*exceeds/i],
  ['overflow', /(exceed\w*|greater than) (the )?(available )?context/i],
  ['schema', /invalid schema|input_schema|json schema|function_?declaration|function\.parameters/i],
  ['badImage', /\bimage (format|size|dimension|exceeds)|(process|load|decode|invalid) image\b/i],
  ['images', /\b(image|vision|multi-?modal)[^.]*(not (support|enabled)|unsupported|only support)/i],
  [
    'images',
    /(not support|unknown variant|no endpoints|missing data|not a)\b[^.]*\b(image|vision|multi-?modal)/i,
  ],
  ['tools', /not support tool|support tool use|--jinja|enable-auto-tool-choice/i],
  ['summary', /verified to generate reasoning summar/i],
  ['reasoning', /encrypted content is not supported|does not support thinking/i],
  ['staleThinking', /bound to a different conversation|invalid .?signature|encrypted.content/i],
  ['staleThinking', /item with id 'rs_\w+' not found/i],
  ['model', /not a valid model|model not exist|invalid model/i],
];

/** Refusals by a content filter, or for a region or a plan. Compacting would not cure them. */
const NOT_ABOUT_SIZE =
  /content.filter|policy|exists risk|^(invalid_prompt|data_inspection_failed|failed_precondition)$/i;

/** For a model of unknown size: half the window of a small one. */
const LARGE_REQUEST_TOKENS = 16_000;
const BYTES_PER_TOKEN = 4;

/** Goes by the codes, then the status, then the blamed field, and only then by the wording. */
export function classify(fault: Fault, profile: Profile, request?: Request): FaultKind {
  const { status, codes, param } = fault;
  const [coded] = BY_CODE.find(([, pattern]) => codes.some((code) => pattern.test(code))) ?? [];
  if (coded) return coded;
  // A request larger than the limit of tokens per minute never passes, however long the wait.
  if (status === 429 && /request too large/i.test(fault.message)) return 'overflow';
  // llama.cpp and Ollama answer a request that they cannot take with a plain 500.
  const known = BY_STATUS[status] ?? (status > 500 ? 'outage' : classifyField(fault));
  if (known) return known;

  const words =
    profile.model.length > 3 ? fault.message.replaceAll(profile.model, '') : fault.message;
  const applies = (kind: FaultKind) =>
    (kind !== 'images' && kind !== 'badImage') || request?.messages.some(hasImages);
  const [worded] = BY_WORDING.find(([kind, pattern]) => pattern.test(words) && applies(kind)) ?? [];
  if (worded) return worded;
  if (status === 404) return 'model';
  if (status === 500) return 'outage';

  const blamesSize = !param || ['messages', 'input', 'prompt'].includes(param);
  const hasOtherCause = [...codes, words].some((text) => NOT_ABOUT_SIZE.test(text));
  return request && blamesSize && !hasOtherCause && isLarge(request, profile)
    ? 'overflow'
    : 'other';
}

export function refusesImages(message: string): boolean {
  return BY_WORDING.some(([kind, pattern]) => kind === 'images' && pattern.test(message));
}

function classifyField({ param, codes }: Fault): FaultKind | undefined {
  if (param === 'reasoning.summary') return 'summary';
  if (/^tools\[\d+\]\.(function\.)?parameters/.test(param ?? '')) return 'schema';
  if (!param || !/^reasoning([._]effort)?$/.test(param)) return undefined;
  return codes.some((code) => code.endsWith('_parameter')) ? 'reasoning' : 'effort';
}

function isLarge(request: Request, { contextWindow }: Profile): boolean {
  const tokens = Buffer.byteLength(joinText(request)) / BYTES_PER_TOKEN;
  return tokens > (contextWindow ? contextWindow / 2 : LARGE_REQUEST_TOKENS);
}
