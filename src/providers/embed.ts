import * as l10n from '@vscode/l10n';
import OpenAI from 'openai';
import type { Endpoint } from './endpoint';
import { ProviderError } from './errors';
import { exchange } from './transport';

/** One vector for each text, in order, from an OpenAI-compatible server. */
export function embed(
  endpoint: Endpoint,
  input: string[],
  signal: AbortSignal,
): Promise<number[][]> {
  const { model } = endpoint.profile;
  return exchange(endpoint, signal, async (client) => {
    const { data } = await new OpenAI(client).embeddings.create({
      model,
      input: input.map((text) => text.toWellFormed()),
      // The SDK's default is base64, which not every server knows.
      encoding_format: 'float',
    });
    if (data?.length !== input.length) {
      const message = l10n.t('{0} did not return embeddings. Check loupe.embeddings.', model);
      throw new ProviderError(message, { fix: 'openSettings' });
    }
    return data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding);
  });
}
