import assert from 'node:assert/strict';
import fc from 'fast-check';
import * as z from 'zod/mini';
import { ProviderError, StreamFault } from '../../src/providers/transport/errors';
import { adapter as messages } from '../../src/providers/wire/anthropic';
import { adapter as chat } from '../../src/providers/wire/chat';
import { adapter as responses } from '../../src/providers/wire/responses';
import { anthropic as messagesWire } from '../support/wires/anthropic';
import { chat as chatWire } from '../support/wires/chat';
import { responses as responsesWire } from '../support/wires/responses';
import type { Answer, Json } from '../support/wires/wire';
import { requestOf, user } from './asking';

const OPTIONS = { seed: 23, numRuns: Number(process.env.LOUPE_RUNS ?? 400) };

const ANSWER: Answer = {
  serial: 1,
  thinking: 'Hmm.',
  text: 'Yes.',
  calls: [{ id: 'c', name: 'read_file', json: '{"a":1}' }],
  usage: { input: 9, output: 3, cacheRead: 1, cost: 0.5 },
  pieces: (text) => [text.slice(0, 2), text.slice(2)],
};
const DETAIL = { type: 'reasoning.text', index: 0, text: 'a' };
const DETAILED = { choices: [{ delta: { reasoning_details: [DETAIL, DETAIL], refusal: null } }] };

const count = z.number().check(z.nonnegative());
const REPLY = z.object({
  blocks: z.array(
    z.union([
      z.object({ type: z.literal(['text', 'thinking']), text: z.string() }),
      z.object({
        type: z.literal('tool_call'),
        id: z.string(),
        name: z.string(),
        input: z.string(),
      }),
    ]),
  ),
  stop: z.literal(['end', 'length', 'refusal']),
  usage: z.optional(
    z.object({ input: count, output: count, cacheRead: count, cost: z.optional(count) }),
  ),
});

/** Each place in `value` that holds something, as its owner and key. */
function listPlaces(value: Json): [Json, string][] {
  if (typeof value !== 'object' || !value) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...listPlaces(value[key])]);
}

const damage = fc.array(
  fc.tuple(
    fc.nat(),
    fc.oneof(
      fc.constantFrom(undefined, null, '', -1, true, [], {}, [null], [{}], { toString: 1 }),
      fc.jsonValue({ maxDepth: 2 }),
    ),
  ),
  { minLength: 1, maxLength: 6 },
);

for (const [adapter, wire] of [
  [messages, messagesWire],
  [responses, responsesWire],
  [chat, chatWire],
] as const) {
  describe(`A damaged stream in the ${wire.format} format`, () => {
    const profile = { name: 'p', provider: wire.format, model: 'm', baseUrl: 'http://host/v1' };
    const body: Json = adapter.body(profile, requestOf([user('Hi')]));

    it('gives a sound reply or a reported failure, whatever its fields hold', () => {
      const property = fc.asyncProperty(damage, fc.boolean(), async (changes, asParts) => {
        const { content, ending } = wire.write({ ...ANSWER, asParts: asParts || undefined }, body);
        const events = [...(adapter === chat ? [DETAILED] : []), ...content, ...ending];
        const frames = events.filter((event) => typeof event === 'object');
        const damaged: Json[] = JSON.parse(JSON.stringify(frames));
        for (const [at, value] of changes) {
          const places = listPlaces(damaged);
          const [owner, key] = places[at % places.length];
          owner[key] = structuredClone(value);
        }
        const text = frames.map(({ type }: Json, index) => {
          const name = type ? `event: ${type}\n` : '';
          return `${name}data: ${JSON.stringify(damaged[index] ?? null)}\n\n`;
        });
        const headers = { 'content-type': 'text/event-stream' };
        const streamed: unknown[] = [];
        const reply = await adapter
          .read(body, {
            source: 'test',
            options: {
              baseURL: profile.baseUrl,
              apiKey: 'key',
              fetch: async () => new Response(text.join(''), { headers }),
            } as Json,
            signal: new AbortController().signal,
            emit: (event: Json) => streamed.push(event.text),
          })
          .catch((error) => {
            // Each says that the stream was cut or failed, and is not a slip of the reader.
            if (!(error instanceof ProviderError || error instanceof StreamFault)) throw error;
          });
        assert.ok(streamed.every((piece) => typeof piece === 'string'));
        if (!reply) return;
        REPLY.parse(reply);
        adapter.body(profile, requestOf([user('Hi'), { role: 'assistant', blocks: reply.blocks }]));
      });
      return fc.assert(property, OPTIONS);
    });
  });
}
