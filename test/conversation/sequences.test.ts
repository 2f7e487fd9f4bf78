import assert from 'node:assert/strict';
import { once } from 'node:events';
import fc from 'fast-check';
import { getTypedText } from '../../src/memory/news';
import { said, startRig } from '../support/conversations';
import { FORMATS, type ScriptedReply } from '../support/model-server';

const read = { name: 'read_file', input: { path: 'a.txt' } };
const delegate = { name: 'delegate', input: { agent: 'file_reader', task: 'Look.' } };
const REPLIES: ScriptedReply[] = [
  { text: 'Done.' },
  { thinking: 'Hm.', text: 'Done.' },
  { thinking: 'Only thinking.' },
  {},
  { thinking: 'Hm.', calls: [read] },
  { text: 'Two.', calls: [read, { name: 'search', input: { pattern: 'a' } }] },
  { calls: [{ ...read, id: 'same' }] },
  { calls: [{ name: 'run_command', input: { command: 'echo hi > out' } }, read] },
  { thinking: 'Hm.', calls: [delegate, delegate] },
  { calls: [read, { name: 'read_file', input: '{"pa' }], stop: 'length' },
  { thinking: 'Hm.', text: 'No.', calls: [read], stop: 'refusal' },
  { thinking: 'Hm.', text: 'Half', fault: 'drop' },
  { fault: { status: 400, message: 'Scripted.' } },
];

const action = fc.record({
  does: fc.constantFrom(
    'send',
    'send',
    'send',
    'stop',
    'resume',
    'compact',
    'fork',
    'reopen',
    'switch',
    'mode',
    'tell',
    'finish',
    'strategy',
  ),
  at: fc.nat(60),
  /** How many updates of a run under way pass first. */
  after: fc.nat(12),
});

describe('A conversation, whatever is done to it and when', () => {
  it('keeps every message, sends only valid requests and can go on', async function () {
    this.timeout(180_000);
    const replies = fc.array(fc.nat(REPLIES.length - 1), {
      minLength: 5,
      maxLength: 25,
      size: 'max',
    });
    const actions = fc.array(action, { minLength: 4, maxLength: 14, size: 'max' });
    const seen = new Set<string>();
    const property = fc.asyncProperty(actions, replies, async (actions, replies) => {
      const rig = await startRig({ 'a.txt': 'a\n'.repeat(400) });
      const { server, conversations } = rig;
      const script = replies.map((index) => REPLIES[index]!);
      server.respond(() => script.shift() ?? { text: 'Done.' });
      let { conversation } = rig;
      let sent: string[] = [];
      const held = () => {
        const stored = conversation.log.entries.flatMap((entry) =>
          entry.type === 'message' && !entry.thread ? entry.message : [],
        );
        const all = [...stored, ...conversation.state.queue.map(({ message }) => message)];
        return all.map(getTypedText).filter((text) => text.startsWith('Message'));
      };
      const idle = async () => {
        while (conversation.running) await once(conversation, 'change');
      };
      const pass = (count: number) =>
        new Promise<void>((resolve) => {
          if (!count || !conversation.running) return resolve();
          conversation.on('update', () => --count === 0 && resolve());
          void idle().then(resolve);
        });
      try {
        for (const [n, { does, at, after }] of actions.entries()) {
          conversation.setMaxListeners(100);
          await pass(after);
          const { running, state, log } = conversation;
          if (does === 'send') {
            sent.push(`Message ${n}.`);
            void conversation.send(said(sent.at(-1)!));
          } else if (does === 'stop') await conversation.stop();
          else if (does === 'finish') await idle();
          else if (does === 'switch')
            rig.profile = server.profile(FORMATS[at % 3], {
              contextWindow: at % 2 ? 3_000 : undefined,
            });
          else if (does === 'strategy')
            rig.settings.strategy = ['summary', 'window', 'importance'][at % 3]!;
          else if (does === 'mode') conversation.choose(at % 2 ? 'ask' : 'agent');
          else if (!sent.length) continue;
          else if (does === 'tell') conversation.tell('The user undid a run.');
          else if (does === 'resume') void conversation.resume();
          else if (does === 'compact' && !running && state.context.setup)
            void conversation.compact();
          else if (does === 'fork') {
            conversation = conversations.fork(conversation, at % log.entries.length);
            assert.deepEqual(held(), sent.slice(0, held().length));
            sent = held();
          } else if (does === 'reopen') {
            await conversation.stop();
            const before = JSON.stringify(state.context.messages);
            conversations.closeAllBut(conversations.open());
            conversation = conversations.open(log.id);
            assert.equal(JSON.stringify(conversation.state.context.messages), before);
          }
          assert.deepEqual(held(), sent);
        }
        await idle();
        await Promise.all(conversations.running.map((each) => each.stop()));
        script.length = 0;
        const { outcome, cause } = await conversation.send(said('The last.'));
        assert.deepEqual(server.refused, []);
        assert.equal(outcome, 'done', String(cause));
        for (const { type } of conversation.log.entries) seen.add(type);
        assert.deepEqual([held(), conversation.queue], [sent, []]);
      } finally {
        await rig.close();
      }
    });
    await fc.assert(property, { seed: 9, numRuns: 40 });
    for (const type of ['queue', 'delegation', 'compaction']) assert.ok(seen.has(type), type);
  });
});
