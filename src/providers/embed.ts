import * as l10n from '@vscode/l10n';
import OpenAI from 'openai';
import type { Endpoint } from './transport/endpoint';
import { ProviderError } from './transport/errors';
import { exchange } from './transport/transport';

/** One vector for each text, in order, from an OpenAI-compatible server. */
export function embed(endpoint: Endpoint, input: string[], stop: AbortSignal): Promise<number[][]> {
  const { model } = endpoint.profile;
  return exchange(endpoint, stop, async (options, signal) => {
    const texts = input.map((text) => text.toWellFormed());
    // The SDK's default is base64, which not every server knows.
    const body = { model, input: texts, encoding_format: 'float' } as const;
    const { data } = await new OpenAI(options).embeddings.create(body, { signal });
    if (data?.length !== input.length) {
      const message = l10n.t('{0} did not return embeddings. Check loupe.embeddings.', model);
      throw new ProviderError(message, { fix: 'openSettings' });
    }
    return data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding);
  });
}
