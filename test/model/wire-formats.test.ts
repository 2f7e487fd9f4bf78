import assert from 'node:assert/strict';
import { startLlamaCpp, startOllama, type LocalModel } from '../../scripts/local-model';
import { createResult, getCalls, getText, type Message } from '../../src/kernel/message';
import { Overflow, type ToolSpec } from '../../src/kernel/provider';
import { describeModel } from '../../src/providers/catalog/discovery';
import { checkConnection, type Finding } from '../../src/providers/check-connection';
import { connect } from '../../src/providers/connect';
import type { Profile } from '../../src/providers/profile';

const FORMATS = {
  'Chat Completions': 'openai-compatible',
  Responses: 'openai',
  'Anthropic Messages': 'anthropic',
};

/** What Ollama gives a model unless it is told otherwise. */
const WINDOW = 4096;

const READ_FILE: ToolSpec = {
  name: 'read_file',
  description: 'Reads a file.',
  schema: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
};

const { signal } = new AbortController();
const user = (text: string): Message => ({ role: 'user', blocks: [{ type: 'text', text }] });

function profileFor({ model, baseUrl }: LocalModel, provider: string): Profile {
  return {
    name: 'real',
    provider,
    model,
    baseUrl: provider === 'anthropic' ? new URL(baseUrl).origin : baseUrl,
    maxOutputTokens: 512,
  };
}

async function ask(profile: Profile, messages: Message[], tools: ToolSpec[] = []) {
  const pieces: string[] = [];
  const reply = await connect(profile, undefined).reply(
    { system: 'Be brief.', tools, messages },
    { signal, emit: (event) => event.type === 'text' && pieces.push(event.text) },
  );
  const message: Message = { role: 'assistant', blocks: reply.blocks };
  return { ...reply, message, pieces };
}

async function check(profile: Profile) {
  const findings: Partial<Record<Finding['check'], Finding>> = {};
  for await (const finding of checkConnection({ profile }, connect(profile, undefined), signal)) {
    findings[finding.check] = finding;
  }
  return findings;
}

/** Declares what every server must do, then `particular` for this one. */
function describeServer(
  name: string,
  start: typeof startLlamaCpp,
  particular: (profile: (provider: string) => Profile) => void,
) {
  describe(`Real ${name}`, () => {
    let server: LocalModel;
    before(async () => (server = await start({ contextWindow: WINDOW, greedy: true })));
    after(() => server?.stop());

    for (const [format, provider] of Object.entries(FORMATS)) {
      describe(`over ${format}`, () => {
        const profile = () => profileFor(server, provider);

        it('streams a reply in pieces and counts its tokens', async () => {
          const { message, pieces, stop, usage } = await ask(profile(), [
            user('Count from one to five in words.'),
          ]);
          assert.match(getText(message), /three/i);
          assert.ok(pieces.length > 1);
          assert.equal(pieces.join('').trim(), getText(message).trim());
          assert.equal(stop, 'end');
          assert.ok(usage && usage.input > 15 && usage.output > 4, JSON.stringify(usage));
        });

        it('calls a tool and answers from its result', async () => {
          const question = user('What port is set in config.json?');
          const { message } = await ask(profile(), [question], [READ_FILE]);
          const [call] = getCalls(message);
          assert.equal(call?.name, 'read_file', getText(message));
          assert.match(JSON.parse(call.input).path, /config\.json$/);

          const result: Message = {
            role: 'user',
            blocks: [createResult(call, 'ok', '{"port": 8417}')],
          };
          const answer = await ask(profile(), [question, message, result], [READ_FILE]);
          assert.match(getText(answer.message), /8417/);
        });

        it('says when the token limit cut a reply', async () => {
          const { stop } = await ask({ ...profile(), maxOutputTokens: 4 }, [
            user('Count from one to fifty in words.'),
          ]);
          assert.equal(stop, 'length');
        });

        it('tells the context window that the model was loaded with', async () => {
          const { contextWindow } = await describeModel({ profile: profile() }, signal);
          assert.equal(contextWindow, WINDOW);
        });
      });
    }

    particular((provider) => profileFor(server, provider));
  });
}

describeServer('llama.cpp', startLlamaCpp, (profile) => {
  for (const [format, provider] of Object.entries(FORMATS)) {
    it(`refuses a prompt that is too long in a way that is recognised over ${format}`, async () => {
      await assert.rejects(ask(profile(provider), [user('word '.repeat(2 * WINDOW))]), Overflow);
    });
  }
});

describeServer('Ollama', startOllama, (profile) => {
  it('drops what does not fit without a word, which Check Connection explains', async () => {
    const long = user('word '.repeat(2 * WINDOW));
    const noted: Message = { role: 'assistant', blocks: [{ type: 'text', text: 'Noted.' }] };
    const { usage } = await ask(profile('openai-compatible'), [long, noted, user('Say OK.')]);
    assert.ok(usage && usage.input <= WINDOW, JSON.stringify(usage));

    const { streaming, window } = await check({
      ...profile('openai-compatible'),
      contextWindow: 32_768,
    });
    assert.equal(streaming?.status, 'passed');
    assert.equal(window?.status, 'failed');
    assert.equal(window.contextWindow, WINDOW);
    assert.match(window.text, /OLLAMA_CONTEXT_LENGTH/);
  });
});
