import * as l10n from '@vscode/l10n';
import * as z from 'zod/mini';
import { EFFORTS, type Profile } from './profile';
import { ProviderError } from './transport/errors';

/** An address that the SDKs can append a path to, and that holds no secret. */
export function isBaseUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password, search, hash } = new URL(text);
  return /^https?:$/.test(protocol) && !(username || password || search || hash);
}

export function parseProfile(value: { name: string }): Profile {
  const word = z.string().check(z.trim(), z.minLength(1));
  const count = z.optional(z.int().check(z.positive()));
  const dollars = z.number().check(z.nonnegative());
  const cached = z.optional(dollars);
  const { data, error } = z
    .object({
      name: z.string(),
      provider: word,
      model: word,
      baseUrl: z.optional(word.check(z.refine(isBaseUrl))),
      apiKeyEnv: z.optional(z.string().check(z.regex(/^[A-Za-z_]\w*$/))),
      headers: z.optional(z.record(z.string(), z.string())),
      contextWindow: count,
      maxOutputTokens: count,
      effort: z.optional(z.enum(EFFORTS)),
      vision: z.optional(z.boolean()),
      thinking: z.optional(z.literal([true, false, 'budget'])),
      reasoningSummary: z.optional(z.boolean()),
      cacheControl: z.optional(z.boolean()),
      stallSeconds: z.optional(z.number().check(z.positive(), z.maximum(86_400))),
      price: z.optional(
        z.object({ input: dollars, output: dollars, cacheRead: cached, cacheWrite: cached }),
      ),
    })
    .check(
      z.refine(({ provider, baseUrl }) => provider !== 'openai-compatible' || baseUrl, {
        path: ['baseUrl'],
      }),
    )
    .safeParse(value);
  if (data) return data;
  const message = l10n.t(
    'The profile "{0}" has a missing or invalid {1}. Correct it in the setting loupe.profiles, or select a model again.',
    value.name,
    error.issues.map(({ path }) => path.join('.')).join(', '),
  );
  throw new ProviderError(message, { fix: 'selectModel' });
}
