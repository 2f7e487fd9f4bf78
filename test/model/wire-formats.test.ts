import assert from 'node:assert/strict';
import { startLlamaCpp, startOllama, type LocalModel } from '../../scripts/local-model';
import { getText, userMessage, type Message } from '../../src/kernel/message';
import { Overflow } from '../../src/kernel/provider';
import { Catalog } from '../../src/providers/catalog/catalog';
import { connect } from '../../src/providers/connect';
import { createConnection } from '../../src/providers/connection';
import type { Profile } from '../../src/providers/profile';
import { startRig } from '../support/conversations';
import { retrying } from '../support/retrying';
import { checkConformance } from './conformance';

const FORMATS = {
  'Chat Completions': 'openai-compatible',
  Responses: 'openai',
  'Anthropic Messages': 'anthropic',
};

/** What Ollama gives a model unless it is told otherwise. */
const WINDOW = 4096;

const fill = (tokens: number, word = 'word') => userMessage(`${word} `.repeat(tokens));
const ask = (provider: ReturnType<typeof connect>, messages: Message[]) =>
  provider.reply(
    { system: 'Be brief.', tools: [], messages },
    { signal: new AbortController().signal, emit() {} },
  );

/** Declares what every server must do, then `particular` for this one. */
function describeServer(
  name: string,
  start: () => Promise<LocalModel>,
  particular: (profile: (provider: string) => Profile) => void,
) {
  describe(`Real ${name}`, () => {
    let server: LocalModel;
    before(async () => (server = await start()));
    after(() => server?.stop());
    const createProfile = (provider: string): Profile => ({
      name: 'real',
      provider,
      model: server.model,
      baseUrl: provider === 'anthropic' ? new URL(server.baseUrl).origin : server.baseUrl,
      maxOutputTokens: Number(process.env.LOUPE_OUTPUT_TOKENS ?? 512),
    });

    for (const [format, provider] of Object.entries(FORMATS)) {
      describe(`over ${format}`, () => {
        checkConformance(() => ({ profile: createProfile(provider) }));

        it('tells the context window that the model was loaded with', async () => {
          const profile = await new Catalog().complete({ profile: createProfile(provider) });
          assert.equal(profile.contextWindow, WINDOW);
        });
      });
    }

    particular(createProfile);
  });
}

describeServer(
  'llama.cpp',
  () => startLlamaCpp({ contextWindow: WINDOW, greedy: true }),
  (profile) => {
    for (const [format, provider] of Object.entries(FORMATS)) {
      it(`refuses a prompt that is too long in a way that is recognised over ${format}`, async () => {
        await assert.rejects(ask(retrying(profile(provider)), [fill(2 * WINDOW)]), Overflow);
      });
    }
  },
);

describeServer(
  'Ollama',
  () => startOllama({ ownWindow: true, greedy: true }),
  (createProfile) =>
    describe('with its default window and a profile that claims more', () => {
      const claim = () => ({
        ...createProfile('openai-compatible'),
        contextWindow: 32_768,
        maxOutputTokens: 8,
      });

      it('drops what does not fit without a word, which its counts give away', async () => {
        const noted: Message = { role: 'assistant', blocks: [{ type: 'text', text: 'Noted.' }] };
        const messages = [fill(2 * WINDOW), noted, fill(600)];
        const { usage } = await ask(retrying(claim()), messages);
        assert.ok(usage && usage.input < 1000, JSON.stringify(usage));
        await assert.rejects(ask(createConnection(claim(), retrying).provider, messages), {
          lesson: { facts: { truncates: true, contextWindow: WINDOW } },
        });
      });

      it('is never sent more than it keeps, and the user is told the cure', async () => {
        const rig = await startRig();
        Object.assign(rig.settings, { strategy: 'window', tools: [] });
        rig.services.connect = async () =>
          createConnection(await new Catalog().complete({ profile: claim() }), retrying);
        const { conversation } = rig;
        try {
          await conversation.send(userMessage('Say OK.'));
          // Together these are more than the window holds.
          for (let turn = 0; turn < 6; turn++) {
            assert.match((await conversation.send(fill(750, 'cat'))).outcome, /done|truncated/);
            const { messages } = conversation.state.context;
            const cats = messages.map(getText).join(' ').match(/cat /g)!.length;
            const counted = messages.at(-1)!.usage!.input;
            assert.ok(counted > cats, `It counted ${counted} tokens for ${cats} words.`);
          }
          const { entries } = conversation.log;
          assert.ok(entries.some(({ type }) => type === 'compaction'));
          assert.match(
            JSON.stringify(entries.filter(({ type }) => type === 'notice')),
            /OLLAMA_CONTEXT_LENGTH/,
          );

          const { outcome, cause } = await conversation.send(fill(2 * WINDOW));
          assert.equal(outcome, 'paused');
          assert.match(String(cause), /OLLAMA_CONTEXT_LENGTH=32768/);
        } finally {
          await rig.close();
        }
      });
    }),
);
