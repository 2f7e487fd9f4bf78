import assert from 'node:assert/strict';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { toMarkdown } from '../../src/conversation/export';
import { said, startRig, streaming, type Rig } from '../support/conversations';
import { calling, eventually, gate } from '../support/session';

describe('Working with the user', () => {
  let rig: Rig;
  beforeEach(async () => void (rig = await startRig({ 'a.txt': 'one\n' })));
  afterEach(async () => {
    assert.deepEqual(rig.server.refused, []);
    await rig.close();
  });
  const lastResult = () =>
    rig.server.requests
      .at(-1)!
      .messages.flatMap(({ results }) => results)
      .at(-1)!.text;
  const asking = calling('ask_user', { question: 'Which?', options: ['A', 'B'] });
  const untilAsked = async () => {
    await eventually(() => assert.ok(rig.conversation.questions.waiting.length));
  };

  it('only reads in Plan mode, and keeps the plan until the next run', async () => {
    const { conversation, server } = rig;
    conversation.choose('plan');
    server.script(
      calling('write_file', { path: 'b.txt', content: 'x' }),
      { text: '1. Add b.' },
      { text: 'Done.' },
    );
    await conversation.send(said('Plan it'));
    assert.match(server.requests[0]!.system, /numbered plan/);
    assert.equal(existsSync(rig.scratch.path('b.txt')), false);
    assert.equal(rig.another().conversations.open(conversation.log.id).state.plan, '1. Add b.');
    conversation.choose('agent');
    await conversation.send(said('Go'));
    assert.equal(conversation.state.plan, undefined);
  });

  it('keeps the task list through a compaction and a reload, for the model too', async () => {
    const { conversation, server } = rig;
    const tasks = [
      { text: 'Read', status: 'done' },
      { text: 'Polish the lamp', status: 'doing' },
    ];
    rig.settings.strategy = 'window';
    server.script(
      calling('update_tasks', { tasks }),
      { text: 'Long. '.repeat(500) },
      { text: 'Ok.' },
      { text: 'On.' },
    );
    await conversation.send(said('Work'));
    await conversation.send(said('More'));
    await conversation.compact();
    assert.deepEqual(rig.another().conversations.open(conversation.log.id).state.tasks, tasks);
    await conversation.send(said('Go on'));
    assert.match(JSON.stringify(server.requests.at(-1)!.body), /\[doing\] Polish the lamp/);
  });

  it('gives the answer to a question within the run', async () => {
    rig.answer = (question) =>
      ({ allow: true, text: question.kind === 'ask' && question.options[1] }) as never;
    rig.server.script(asking, { text: 'B then.' });
    assert.equal((await rig.conversation.send(said('Choose'))).outcome, 'done');
    assert.equal(lastResult(), 'The user answered: B');
  });

  it('leaves a question with no answer after Stop, and after a crash', async () => {
    const { conversation, server, storage } = rig;
    rig.answer = () => undefined;
    server.script(asking, { text: 'Fine.' }, { text: 'Fine.' });
    void conversation.send(said('Choose'));
    await untilAsked();
    cpSync(
      join(conversation.log.folder, 'log.jsonl'),
      join(storage, 'conversations/crashed/log.jsonl'),
    );
    await conversation.stop();
    for (const each of [conversation, rig.conversations.open('crashed')]) {
      await each.resume();
      assert.match(lastResult(), /The user gave no answer\.$/);
    }
  });

  it('never waits for an answer in a subagent, or in a run that nobody watches', async () => {
    const { conversation, server, scratch } = rig;
    rig.answer = () => assert.fail('It asked.');
    scratch.put('.loupe/agents/helper.md', '---\ndescription: Helps\n---\nHelp.');
    server.script(
      calling('delegate', { agent: 'helper', task: 'Choose' }),
      asking,
      { text: 'A.' },
      { text: 'A.' },
    );
    await conversation.send(said('Delegate'));
    assert.match(JSON.stringify(server.requests[2]!.body), /gave no answer/);
    conversation.isUnattended = true;
    server.script(asking, { text: 'A.' });
    await conversation.send(said('Again'));
    assert.match(lastResult(), /gave no answer/);
  });

  it('holds a queued message while it is edited, and then sends the correction', async () => {
    const { conversation, server } = rig;
    const step = gate();
    server.script(
      { ...calling('read_file', { path: 'a.txt' }), gate: step.opened },
      { text: 'Read.' },
      { text: 'Got it.' },
    );
    const running = conversation.send(said('Read'));
    void conversation.send(said('wrong'));
    const [{ id }] = conversation.queue;
    conversation.holdQueued(id);
    step.open();
    await running;
    assert.equal(conversation.queue.length, 1);
    conversation.editQueued(id, 'corrected');
    conversation.holdQueued();
    assert.equal(conversation.running, true);
    await conversation.resume();
    const sent = JSON.stringify(server.requests.at(-1)!.body.messages);
    assert.deepEqual([sent.includes('corrected'), sent.includes('wrong')], [true, false]);
  });

  it('exports a reply that was stopped inside a code block as closed and stopped', async () => {
    const { conversation, server } = rig;
    server.script({ text: 'Here:\n\n````js\nconst a = 1;\n```\nmore', hang: true });
    const started = streaming(conversation);
    void conversation.send(said('Code'));
    await started;
    await eventually(() => assert.match(JSON.stringify(conversation.live.updates), /more/));
    await conversation.stop();
    assert.match(toMarkdown('T', conversation.log.entries), /\n````\n\n> Stopped\.\n$/);
  });
});
