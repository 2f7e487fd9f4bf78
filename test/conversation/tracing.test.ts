import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { trace } from '@opentelemetry/api';
import { expandHeaders } from '../../src/common/placeholders';
import { startTrace, type Trace } from '../../src/conversation/tracing/tracing';
import { getErrorMessage } from '../../src/kernel/events';
import type { Message } from '../../src/kernel/message';
import type { Reply } from '../../src/kernel/provider';
import { Registry } from '../../src/kernel/registry';
import { run } from '../../src/kernel/scheduler';
import { Denied, type Tool } from '../../src/kernel/tool';

/** The values of one field of a protobuf message. */
function field<T = Buffer>(message: Buffer, wanted: number): T[] {
  const values: unknown[] = [];
  let at = 0;
  const varint = (): number => {
    const byte = message[at++]!;
    return byte < 128 ? byte : byte - 128 + 128 * varint();
  };
  const take = (length: number) => message.subarray(at, (at += length));
  while (at < message.length) {
    const tag = varint();
    const wire = tag & 7;
    const value = wire === 0 ? varint() : take(wire === 2 ? varint() : wire === 1 ? 8 : 4);
    if (tag >> 3 === wanted) values.push(value);
  }
  return values as T[];
}

function valueOf(any: Buffer): unknown {
  const list = field(any, 5).map((array) => field(array, 1).map(valueOf));
  return (
    field(any, 1)[0]?.toString() ?? field(any, 3)[0] ?? field(any, 4)[0]?.readDoubleLE() ?? list[0]
  );
}

/** Reads an ExportTraceServiceRequest. */
function spansIn(body: Buffer) {
  const scopes = field(body, 1).flatMap((resource) => field(resource, 2));
  return scopes
    .flatMap((scope) => field(scope, 2))
    .map((span) => ({
      trace: field(span, 1)[0]?.toString('hex'),
      id: field(span, 2)[0]?.toString('hex'),
      parent: field(span, 4)[0]?.toString('hex'),
      name: String(field(span, 5)),
      failed: field(span, 15).some((status) => field<number>(status, 3)[0] === 2),
      attributes: Object.fromEntries(
        field(span, 9).map((pair) => [String(field(pair, 1)), valueOf(field(pair, 2)[0]!)]),
      ),
    }));
}

/** A run of two steps, in which all that a person or a model wrote holds the word "private". */
async function converse(
  traced: Trace,
  calls = 1,
  act: Tool['run'] = async () => ({ text: 'private result' }),
) {
  const messages: Message[] = [{ role: 'user', blocks: [{ type: 'text', text: 'private ask' }] }];
  const replies: Reply[] = [
    {
      stop: 'end',
      usage: { input: 300, output: 20, cacheRead: 200, cost: 0.25 },
      blocks: Array.from({ length: calls }, (_, index) => ({
        type: 'tool_call',
        id: `c${index}`,
        name: 'look',
        input: '{"at":"private"}',
      })),
    },
    { stop: 'end', blocks: [{ type: 'text', text: 'private answer' }] },
  ];
  const profile = { name: 'test', provider: 'anthropic', model: 'small' };
  const tool = { name: 'look', description: '', schema: {}, readOnly: true, run: act };
  const { outcome } = await run({
    provider: traced.provider({ reply: async () => replies.shift()! }, profile),
    registry: new Registry([traced.tool(tool)]),
    memory: {
      load: async () => ({ system: 'private rules', tools: [], messages }),
      append: async (message) => void messages.push(message),
    },
    signal: new AbortController().signal,
    maxSteps: 5,
  });
  const errors: string[] = [];
  await traced.end(outcome, (error) => errors.push(getErrorMessage(error)));
  assert.equal(outcome, 'done');
  return errors;
}

describe('startTrace', () => {
  let receiver: Server;
  let endpoint: string;
  let bodies: Buffer[];
  let status: number | 'silent';
  const start = (more = {}) => startTrace({ endpoint, content: false, conversation: 'k', ...more });
  const spans = () => bodies.flatMap(spansIn);

  beforeEach(async () => {
    bodies = [];
    status = 200;
    receiver = createServer(async (request, response) => {
      const isOtlp =
        request.url === '/v1/traces' &&
        request.headers['content-type'] === 'application/x-protobuf';
      if (isOtlp) bodies.push(await buffer(request));
      if (status !== 'silent') response.writeHead(isOtlp ? status : 404, { location: '/' }).end();
    }).listen(0, '127.0.0.1');
    await once(receiver, 'listening');
    endpoint = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
  });
  afterEach(() => receiver.close().closeAllConnections());

  it('sends run, step and tool spans, without content.', async () => {
    assert.deepEqual(await converse(start()), []);
    const [step, tool, last, root] = spans();
    assert.deepEqual(
      spans().map(({ name }) => name),
      ['chat small', 'execute_tool look', 'chat small', 'invoke_agent loupe'],
    );
    for (const span of [step, tool, last]) assert.equal(span?.parent, root?.id);
    assert.deepEqual(step?.attributes, {
      'gen_ai.operation.name': 'chat',
      'gen_ai.conversation.id': 'k',
      'gen_ai.provider.name': 'anthropic',
      'gen_ai.request.model': 'small',
      'gen_ai.response.finish_reasons': ['tool_call'],
      'gen_ai.usage.input_tokens': 300,
      'gen_ai.usage.output_tokens': 20,
      'gen_ai.usage.cache_read.input_tokens': 200,
      'loupe.cost': 0.25,
    });
    assert.equal(tool?.attributes['gen_ai.tool.call.id'], 'c0');
    assert.equal(root?.attributes['loupe.outcome'], 'done');
    assert.ok(!Buffer.concat(bodies).includes('private'));
    assert.equal(trace.getTracer('other').startSpan('other').isRecording(), false);
  });

  it('adds what is new at each step when content is asked for.', async () => {
    await converse(start({ content: true, endpoint: `${endpoint}/v1/traces/` }));
    const [, tool, last] = spans();
    assert.equal(tool?.attributes['gen_ai.tool.call.arguments'], '{"at":"private"}');
    assert.deepEqual(JSON.parse(String(last?.attributes['gen_ai.input.messages'])), [
      {
        role: 'tool',
        parts: [{ type: 'tool_call_response', id: 'c0', response: 'private result' }],
      },
    ]);
    assert.match(String(last?.attributes['gen_ai.output.messages']), /private answer/);
  });

  it('marks a failed call without quoting its error.', async () => {
    await converse(start(), 1, () => Promise.reject(new Denied('private reason')));
    const failed = spans().filter((span) => span.failed);
    assert.deepEqual(
      failed.map(({ name, attributes }) => [name, attributes['error.type']]),
      [['execute_tool look', 'denied']],
    );
    assert.ok(!Buffer.concat(bodies).includes('private'));
  });

  it("puts a subagent in its parent's trace, and a long run in several batches.", async () => {
    const parent = start();
    await converse(parent.child('file_reader'), 40);
    await parent.end('done');
    const named = (name: string) => spans().find((span) => span.name === name)!;
    assert.equal(named('invoke_agent file_reader').parent, named('invoke_agent loupe').id);
    assert.equal(named('execute_tool look').parent, named('invoke_agent file_reader').id);
    assert.deepEqual([bodies.length, spans().length], [2, 44]);
    assert.equal(new Set(spans().map((span) => span.trace)).size, 1);
  });

  it('ignores OTEL_* variables.', async () => {
    const original = process.env;
    process.env = {
      OTEL_TRACES_SAMPLER: 'always_off',
      OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT: '1',
      OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT: '1',
      OTEL_SERVICE_NAME: 'private',
      OTEL_RESOURCE_ATTRIBUTES: 'owner=private',
    };
    await converse(start()).finally(() => (process.env = original));
    assert.equal(spans()[0]?.attributes['gen_ai.request.model'], 'small');
    assert.ok(!Buffer.concat(bodies).includes('private'));
  });

  for (const [fault, cause] of [
    [503, /HTTP 503/],
    [307, /redirect/],
    ['silent', /did not answer/],
  ] as const) {
    it(`finishes the run and reports once when the collector's answer is ${fault}.`, async () => {
      status = fault;
      const errors = await converse(start(), 40);
      assert.equal(errors.length, 1);
      assert.match(errors[0]!, cause);
    });
  }

  it('sends the headers that a collector needs, and reports one that is missing.', async () => {
    const keys: unknown[] = [];
    receiver.on('request', ({ headers }) => keys.push(headers.authorization));
    const written = { Authorization: 'Bearer ${secret:otel}', 'Content-Type': 'text/plain' };
    const using = (secret?: string) =>
      start({ headers: async () => (await expandHeaders(written, async () => secret)).headers });
    assert.deepEqual(await converse(using('k-123')), []);
    assert.match((await converse(using())).join(), /needs the secret otel/);
    assert.deepEqual([keys, spans().length], [['Bearer k-123'], 4]);
  });

  it('names the setting when the endpoint is not a URL.', async () => {
    const errors = await converse(start({ endpoint: 'not a URL' }));
    assert.match(errors.join(), /loupe\.otel\.endpoint.*Invalid URL/);
  });
});
