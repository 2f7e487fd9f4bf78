import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

const DELTA_BYTES = 20;
const CODE = 'const label = format("total", 42); // one line of an ordinary source file\n';

/**
 * Chat Completions on loopback, with no delay. At `/ID/STEPS/BYTES` the model calls `echo` that
 * many times and then answers. The tests' server checks every request, which is too slow here.
 */
export async function startEchoServer() {
  const stepsTaken = new Map<string, number>();
  let last = Buffer.of();
  const server = createServer(async (request, response) => {
    const [, id = '', steps, bytes] = request.url!.split('/');
    last = await buffer(request);
    const step = stepsTaken.get(id) ?? 0;
    // A request for a summary offers no tools.
    const calls = step < Number(steps) && last.includes('"tools":');
    if (calls) stepsTaken.set(id, step + 1);
    const deltas = calls ? callDeltas(step, Number(bytes)) : [{ content: 'Done.' }];
    stream(response, deltas, calls ? 'tool_calls' : 'stop', last.length >> 2);
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    lastBody: () => JSON.parse(String(last)),
  };
}

function callDeltas(step: number, bytes: number): object[] {
  const input = JSON.stringify({ text: `${step} `.padEnd(bytes, CODE) });
  const pieces = input.match(new RegExp(`.{1,${DELTA_BYTES}}`, 'g'))!;
  const start = { id: `call_${step}`, type: 'function', function: { name: 'echo', arguments: '' } };
  const parts = [start, ...pieces.map((piece) => ({ function: { arguments: piece } }))];
  return parts.map((part) => ({ tool_calls: [{ index: 0, ...part }] }));
}

function stream(response: ServerResponse, deltas: object[], finish: string, tokens: number) {
  const about = { id: 'bench', object: 'chat.completion.chunk', created: 0, model: 'bench' };
  const send = (chunk: object) =>
    response.write(`data: ${JSON.stringify({ ...about, ...chunk })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const delta of [{ role: 'assistant' }, ...deltas]) send({ choices: [{ index: 0, delta }] });
  send({ choices: [{ index: 0, delta: {}, finish_reason: finish }] });
  send({ choices: [], usage: { prompt_tokens: tokens, completion_tokens: deltas.length } });
  response.end('data: [DONE]\n\n');
}
