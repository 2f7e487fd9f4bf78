import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import {
  createResult,
  getCalls,
  getText,
  userMessage,
  type Block,
  type Message,
  type ToolCall,
} from '../../src/kernel/message';
import type { Request, ToolSpec } from '../../src/kernel/provider';
import { Catalog } from '../../src/providers/catalog/catalog';
import { connect } from '../../src/providers/connect';
import { createConnection, withLessons } from '../../src/providers/connection';
import type { Profile } from '../../src/providers/profile';
import { isSelfHosted, type Endpoint } from '../../src/providers/transport/endpoint';
import type { Lesson } from '../../src/providers/transport/errors';
import { withRetry } from '../../src/providers/transport/retry';
import { GREEN_SQUARE } from '../providers/asking';

const READ_FILE: ToolSpec = {
  name: 'read_file',
  description: 'Reads a file.',
  schema: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
};
/** Hosted APIs cache nothing below 4,096 tokens. A server of one's own has no such floor. */
const CACHED_LINES = { hosted: 700, own: 30 };
/** The least output limit that the Responses API takes. */
const FEW_TOKENS = 16;

const { signal } = new AbortController();
const fromModel = (blocks: Block[]): Message => ({ role: 'assistant', blocks });
const fromUser = (blocks: Block[]): Message => ({ role: 'user', blocks });
const read = (path: string): ToolCall => ({
  type: 'tool_call',
  id: `call_${path.replace('.', '_')}`,
  name: READ_FILE.name,
  input: JSON.stringify({ path }),
});

/** Declares what a run needs of a provider. A check that cannot apply to the model is skipped. */
export function checkConformance(getEndpoint: () => Endpoint | Promise<Endpoint>): void {
  let endpoint: Endpoint;
  let profile: Profile;
  before(async () => {
    endpoint = await getEndpoint();
    profile = await new Catalog().complete(endpoint);
  });

  async function ask(messages: Message[], more?: Partial<Request>, changes?: Partial<Profile>) {
    const lessons: Lesson[] = [];
    const pieces: string[] = [];
    const connection = createConnection(
      { ...profile, ...changes },
      (current) => withRetry(connect(current, endpoint.key, endpoint)),
      (facts) => Object.assign(profile, facts),
    );
    const provider = withLessons(connection, (lesson, text) => {
      lessons.push(lesson);
      console.log(`\n${text}`);
    });
    const reply = await provider.reply(
      { system: 'Be brief.', tools: [], messages, ...more },
      { signal, emit: (event) => event.type === 'text' && pieces.push(event.text) },
    );
    const message = fromModel(reply.blocks);
    return { ...reply, message, text: getText(message), calls: getCalls(message), pieces, lessons };
  }
  const withTool = { tools: [READ_FILE] };

  it('streams a reply in pieces, and counts its tokens', async () => {
    const { text, pieces, usage } = await ask([userMessage('Count from one to twenty in words.')]);
    assert.ok(pieces.length > 1, 'The reply came all at once.');
    assert.equal(pieces.join('').trim(), text.trim());
    assert.ok(usage && usage.input > 8 && usage.output > 4, JSON.stringify(usage));
  });

  it('says when the token limit cut a reply', async () => {
    const story = userMessage('Write a long story about a lighthouse.');
    assert.equal((await ask([story], {}, { maxOutputTokens: FEW_TOKENS })).stop, 'length');
  });

  it('calls a tool and answers from its result', async () => {
    const question = userMessage('What port is set in config.json?');
    const { message, calls, text } = await ask([question], withTool);
    assert.match(calls[0]?.input ?? '', /config\.json"/, `There was no such call: ${text}`);
    const results = fromUser(calls.map((call) => createResult(call, 'ok', '{"port": 8417}')));
    assert.match((await ask([question, message, results], withTool)).text, /8417/);
  });

  it('makes two calls in one reply', async () => {
    const question = userMessage('Read a.txt and b.txt, both at once, with two calls.');
    const { calls, text } = await ask([question], withTool);
    const paths = calls.map(({ input }) => JSON.parse(input).path);
    assert.deepEqual(paths.sort(), ['a.txt', 'b.txt'], `It called for [${paths}]: ${text}`);
  });

  it('takes in the results of two calls that another model made', async () => {
    const calls = [read('a.txt'), read('b.txt')];
    const count = async (...texts: string[]) => {
      const results = fromUser(calls.map((call, index) => createResult(call, 'ok', texts[index])));
      const history = [userMessage('Read a.txt and b.txt.'), fromModel(calls), results];
      return (await ask(history, withTool, { maxOutputTokens: FEW_TOKENS })).usage?.input ?? 0;
    };
    const long = 'word '.repeat(50);
    const added = (await count(long, long)) - (await count('a', 'b'));
    assert.ok(added > 90, `100 more words made the prompt ${added} tokens longer.`);
  });

  it('takes back its own thinking', async function () {
    const question = userMessage(
      'Work out 17 × 23 − 4, then read the file NUMBER.txt of that name.',
    );
    const changes = { effort: profile.effort ?? 'high' };
    if (profile.thinking === false) return this.skip();
    const { message, calls } = await ask([question], withTool, changes);
    if (!message.blocks.some(({ type, opaque }) => type !== 'text' && opaque)) return this.skip();
    const results = calls.map((call) => createResult(call, 'ok', 'Empty.'));
    const next = calls.length > 0 ? fromUser(results) : userMessage('Go on.');
    const { lessons } = await ask([question, message, next], withTool, changes);
    assert.ok(!lessons.some(({ dropsThinking }) => dropsThinking), 'The server refused it.');
  });

  it('sees an image in a tool’s result', async function () {
    const call = read('square.png');
    const question = userMessage('What colour is square.png? Answer in one word.');
    const result = { ...createResult(call, 'ok', 'An image.'), images: [GREEN_SQUARE] };
    const { text } = await ask([question, fromModel([call]), fromUser([result])], withTool);
    if (profile.vision === false) return this.skip();
    assert.match(text, /green/i);
  });

  it('sees an image in a message', async function () {
    if (profile.vision === false) return this.skip();
    const { blocks } = userMessage('What colour is this? Answer in one word.');
    assert.match((await ask([fromUser([GREEN_SQUARE, ...blocks])])).text, /green/i);
  });

  it('reads the start of a longer conversation from its cache', async function () {
    // Ollama has a cache, but does not report it.
    if (profile.truncates) return this.skip();
    const length = CACHED_LINES[isSelfHosted(profile) ? 'own' : 'hosted'];
    const lines = Array.from({ length }, (_, n) => `Rule ${n} is to be brief.`);
    const cacheKey = randomUUID();
    const history = [userMessage(`${cacheKey}\n${lines.join('\n')}\nSay OK.`)];
    const shares: number[] = [];
    // Some APIs promise no hit, or none at once.
    while (shares.length < 4 && !shares.some((share) => share > 0.5)) {
      const { usage } = await ask(history, { cacheKey }, { maxOutputTokens: FEW_TOKENS });
      shares.push((usage?.cacheRead ?? 0) / (usage?.input || 1));
      history.push(fromModel([{ type: 'text', text: 'OK.' }]), userMessage('Say OK again.'));
    }
    assert.ok(shares.at(-1)! > 0.5, `The shares read from the cache were ${shares.join(', ')}.`);
  });
}
