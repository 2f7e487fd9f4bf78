import type { ReplyEvent } from '../../src/kernel/events';
import {
  createResult,
  getCalls,
  getText,
  type ImageBlock,
  type Message,
} from '../../src/kernel/message';
import type { Provider, ReplyOptions, Request } from '../../src/kernel/provider';
import { startModelServer, type ModelServer, type ServerOptions } from '../support/model-server';

export const GREEN_SQUARE: ImageBlock = {
  type: 'image',
  mediaType: 'image/png',
  base64:
    'iVBORw0KGgoAAAANSUhEUgAAAIAAAACAAQMAAAD58POIAAAAA1BMVEUAsABDv5NiAAAAGUlEQVR42mNgGAWjYBSMglEwCkbBKKAvAAAIgAABw1fMHQAAAABJRU5ErkJggg==',
};

export const user = (text: string): Message => ({ role: 'user', blocks: [{ type: 'text', text }] });

export const resultsFor = (reply: Message): Message => ({
  role: 'user',
  blocks: getCalls(reply).map((call) => createResult(call, 'ok', 'done')),
});

export const requestOf = (messages: Message[]): Request => ({
  system: 'Be brief.',
  tools: [{ name: 'read_file', description: 'Reads a file.', schema: { type: 'object' } }],
  messages,
  cacheKey: 'conversation',
});

export async function ask(
  provider: Provider,
  messages = [user('Hi')],
  options?: Partial<ReplyOptions>,
) {
  const events: ReplyEvent[] = [];
  const reply = await provider.reply(requestOf(messages), {
    signal: new AbortController().signal,
    emit: (event) => events.push(event),
    ...options,
  });
  const message: Message = { role: 'assistant', blocks: reply.blocks };
  const streamed = (type: 'text' | 'thinking') =>
    events.map((event) => (event.type === type ? event.text : '')).join('');
  return { ...reply, message, text: getText(message), calls: getCalls(message), events, streamed };
}

/** Call inside `describe`. It gives a way to start servers that close after each test. */
export function servers(): (options?: ServerOptions) => Promise<ModelServer> {
  const started: ModelServer[] = [];
  afterEach(() => Promise.all(started.splice(0).map((server) => server.close())));
  return async (options) => {
    const server = await startModelServer(options);
    started.push(server);
    return server;
  };
}
