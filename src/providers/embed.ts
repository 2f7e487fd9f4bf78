import * as l10n from '@vscode/l10n';
import type { Endpoint } from './transport/endpoint';
import { ProviderError } from './transport/errors';
import { openai } from './transport/openai-client';
import { exchange, through } from './transport/transport';

/** One vector for each text, in order, from an OpenAI-compatible server. */
export function embed(
  endpoint: Endpoint,
  input: string[],
  signal: AbortSignal,
): Promise<number[][]> {
  const { model } = endpoint.profile;
  return exchange(endpoint, signal, async (send) => {
    const texts = input.map((text) => text.toWellFormed());
    // The SDK's default is base64, which not every server knows.
    const body = { model, input: texts, encoding_format: 'float' } as const;
    const { data } = await openai.embeddings.create(body, through(send));
    if (data?.length !== input.length) {
      const message = l10n.t('{0} did not return embeddings. Check loupe.embeddings.', model);
      throw new ProviderError(message, { fix: 'openSettings' });
    }
    return data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding);
  });
}
