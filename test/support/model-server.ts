import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Profile } from '../../src/providers/profile';
import { anthropic } from './wires/anthropic';
import { chat } from './wires/chat';
import { responses } from './wires/responses';
import { findFault, listRoutes, type ServiceOptions } from './wires/services';
import { checkTurns, demand } from './wires/wire';
import type { Format, HttpFault, Json, ScriptedReply, SeenRequest, Wire } from './wires/wire';

export type { Format, ScriptedReply, SeenMessage, SeenRequest } from './wires/wire';

export const FORMATS: Format[] = ['anthropic', 'openai', 'openai-compatible'];
export const MODEL = 'test-model';

const WIRES: Record<string, Wire> = {
  '/v1/messages': anthropic,
  '/v1/responses': responses,
  '/v1/chat/completions': chat,
};

export interface ServerOptions extends ServiceOptions {
  /** When set, any other key gets 401. */
  key?: string;
  /** In tokens of four characters. Unlimited by default. */
  contextWindow?: number;
  /** The ids it serves, `[MODEL]` by default. */
  models?: string[];
  /** JSON answers by path, ahead of the built-in ones. `undefined` stands for 404. */
  routes?: Record<string, object | ((body: Json) => object) | undefined>;
}

type Responder = (request: SeenRequest) => ScriptedReply | Promise<ScriptedReply>;
export type ModelServer = Awaited<ReturnType<typeof startModelServer>>;

/** A model server on loopback that speaks three wire formats and is as strict as the real ones. */
export async function startModelServer(options: ServerOptions = {}) {
  const { key, contextWindow, models = [MODEL] } = options;
  const routes: ServerOptions['routes'] = {
    ...listRoutes(options, models, contextWindow),
    ...options.routes,
  };
  const prefix = options.azure ? '/openai' : '';
  const queue: ScriptedReply[] = [];
  const requests: SeenRequest[] = [];
  const refused: string[] = [];
  const hits: Pick<IncomingMessage, 'url' | 'headers'>[] = [];
  let responder: Responder = () => ({ fault: { status: 400, message: 'No reply is scripted.' } });
  let serial = 0;

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const { url = '', headers } = incoming;
    hits.push({ url, headers });
    const closed = new Promise<void>((resolve) => response.on('close', resolve));
    const path = url.startsWith(prefix) ? url.slice(prefix.length).split('?')[0]! : '';
    const wire = WIRES[path];
    const send = (status: number, body: unknown, extra?: object) => {
      response.writeHead(status, { 'content-type': 'application/json', ...extra });
      response.end(typeof body === 'string' ? body : JSON.stringify(body));
    };
    const fail = (fault: HttpFault) => {
      const body = fault.body ?? (wire ?? chat).errorBody({ message: 'Failed.', ...fault });
      send(fault.status, body, fault.headers);
    };
    const refuse = (fault: HttpFault) => {
      refused.push(fault.message!);
      fail(fault);
    };

    const raw = await readText(incoming);
    const given = headers.authorization?.replace('Bearer ', '') ?? headers['x-api-key'];
    if (key && given !== key) {
      return fail({ status: 401, message: `Incorrect API key provided: ${given}` });
    }
    const route = routes?.[path];
    if (route)
      return send(200, typeof route === 'function' ? route(raw && JSON.parse(raw)) : route);
    if (!wire || path in routes!) return fail({ status: 404, message: 'Not found.' });

    let request: SeenRequest;
    try {
      const body = JSON.parse(raw, (name, value) => {
        const broken = !name.isWellFormed() || (typeof value === 'string' && !value.isWellFormed());
        demand(!broken, 'The request body is not valid JSON: lone surrogate');
        return value;
      });
      demand(body.stream === true, 'This server only streams.');
      request = { format: wire.format, ...wire.read(body), body, headers, closed };
      checkTurns(request.messages, request.tools);
    } catch (error) {
      return refuse({ status: 400, message: (error as Error).message });
    }
    if (!models.includes(request.body.model)) {
      const message = `The model ${request.body.model} does not exist.`;
      return fail({
        status: 404,
        code: options.azure ? 'DeploymentNotFound' : 'model_not_found',
        message,
      });
    }
    const fault = findFault(options, request);
    if (fault) return refuse(fault);
    const { window = Infinity } = options.ollama ?? {};
    while (window < Infinity && promptTokens(request) > window && request.messages.length > 1) {
      request.messages.shift();
    }
    const input = Math.min(promptTokens(request), window);
    if (contextWindow && input > contextWindow) return refuse(wire.overflow(input, contextWindow));

    requests.push(request);
    const reply = queue.shift() ?? (await responder(request));
    await reply.gate;
    if (typeof reply.fault === 'object') return fail(reply.fault);
    if (reply.fault === 'html') {
      return response.writeHead(200, { 'content-type': 'text/html' }).end('<html>Sign in</html>');
    }
    const answer = answerFor(reply, ++serial, input);
    const frames = reply.frames
      ? { content: reply.frames, ending: [] }
      : wire.write(answer, request.body);
    await stream(response, reply, wire, frames);
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch((error: Error) => {
      if (incoming.complete) refused.push(`The test server failed: ${error.stack}`);
      response.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    /** The model requests that it accepted. */
    requests,
    /** Why it answered 400, overflows included. A test expects this to stay empty. */
    refused,
    /** Every HTTP request, whatever became of it. */
    hits,
    /** Queues replies, one for each accepted request. */
    script: (...replies: ScriptedReply[]) => void queue.push(...replies),
    /** Computes the reply whenever the queue is empty. */
    respond: (compute: Responder) => void (responder = compute),
    /** Empties the queue and the records, between tests. */
    reset: () => [queue, requests, refused, hits].forEach((list) => (list.length = 0)),
    profile: (provider: Format = 'openai-compatible', more?: Partial<Profile>): Profile => ({
      name: provider,
      provider,
      model: models[0]!,
      baseUrl: provider === 'anthropic' ? url : `${url}${prefix}/v1`,
      ...(contextWindow && { contextWindow }),
      ...more,
    }),
    async close() {
      const closing = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closing;
    },
  };
}

function promptTokens({ system, messages, body }: SeenRequest): number {
  let characters = system.length + JSON.stringify(body.tools ?? []).length;
  for (const { text, thinking, calls, results, images } of messages) {
    characters += text.length + thinking.length + images * 4000;
    for (const { name, input } of calls) characters += name.length + JSON.stringify(input).length;
    for (const result of results) characters += result.text.length;
  }
  return Math.ceil(characters / 4);
}

function answerFor(reply: ScriptedReply, serial: number, input: number) {
  const { thinking = '', text = '', chunkSize = 16 } = reply;
  const calls = (reply.calls ?? []).map(({ id, name, input }, index) => ({
    id: id ?? `call_${serial}_${index}`,
    name,
    json: typeof input === 'string' ? input : JSON.stringify(input),
  }));
  const output = Math.ceil((thinking + text + calls.map(({ json }) => json).join('')).length / 4);
  const piece = new RegExp(`.{1,${chunkSize}}`, 'gsu');
  const pieces = (whole: string): string[] => whole.match(piece) ?? [];
  const usage = { input, output, cacheRead: 0, ...reply.usage };
  return { ...reply, serial, calls, pieces, usage };
}

async function stream(
  response: ServerResponse,
  { delayMs, fault, hang }: ScriptedReply,
  wire: Wire,
  { content, ending }: Record<'content' | 'ending', (object | string)[]>,
) {
  const write = async (frames: Json[]) => {
    for (const frame of frames) {
      if (response.destroyed) return;
      const event = frame.type ? `event: ${frame.type}\n` : '';
      const bytes =
        typeof frame === 'string' ? frame : `${event}data: ${JSON.stringify(frame)}\n\n`;
      response.write(bytes);
      if (delayMs) await sleep(delayMs);
    }
  };
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  await write(content);
  if (hang === true) return;
  await hang;
  if (fault === 'drop') return response.write(':\n\n', () => response.destroy());
  if (fault !== 'early-end') await write(fault === 'overloaded' ? [wire.overloaded] : ending);
  response.end();
}
