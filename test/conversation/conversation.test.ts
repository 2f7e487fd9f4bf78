import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { inspect, listSteps } from '../../src/conversation/inspection';
import { said, startRig, streaming, type Rig } from '../support/conversations';
import { FORMATS } from '../support/model-server';

const READ = { name: 'read_file', input: { path: 'a.txt' } };
const EDIT = { name: 'edit_file', input: { path: 'a.txt', old_text: 'one', new_text: 'two' } };

describe('A conversation', () => {
  let rig: Rig;
  beforeEach(async () => (rig = await startRig({ 'a.txt': 'one\n' })));
  afterEach(async () => {
    await rig.close();
    assert.deepEqual(rig.server.refused, []);
  });
  const send = (text = 'Go.') => rig.conversation.send(said(text));
  const lastTurn = () => rig.server.requests.at(-1).messages.at(-1);
  const lastEnd = () => rig.conversation.log.entries.findLast(({ type }) => type === 'end');
  const file = () => readFileSync(rig.scratch.path('a.txt'), 'utf8');

  it('has a fixed prompt of 15 tools within 1,500 tokens', async () => {
    rig.profile = rig.server.profile('openai-compatible');
    rig.server.script({ text: 'Hello.' });
    await send('hi');
    const { system, body, tools } = rig.server.requests[0];
    assert.equal(tools.length, 15);
    const tokens = encode(system + JSON.stringify(body.tools)).length;
    assert.ok(tokens <= 1500, `${tokens} tokens`);
  });

  it('honours the tool allow-list, in the prompt and in what runs', async () => {
    rig.settings.tools = ['search', 'read_file'];
    rig.server.script({ calls: [EDIT] }, { text: 'No.' });
    await send();
    assert.deepEqual(rig.server.requests[0].tools, ['read_file', 'search']);
    assert.match(lastTurn().results[0].text, /No tool is named edit_file/);
    assert.equal(file(), 'one\n');
  });

  it('appends changed instructions once, and leaves the prefix alone', async () => {
    rig.server.respond(() => ({ thinking: 'Hm.', text: 'Yes.' }));
    rig.settings.systemPrompt = 'Use tabs.';
    await send();
    rig.settings.systemPrompt = 'Use spaces.';
    await send();
    await send('Again.');
    const [first, second, third] = rig.server.requests;
    assert.match(first.system, /Use tabs/);
    assert.equal(third.system, first.system);
    assert.match(second.messages.at(-1).text, /Use spaces/);
    assert.equal(third.messages.at(-1).text, 'Again.');
    assert.equal(third.messages[1].thinking, 'Hm.');
  });

  it('only reads in Ask mode and in an untrusted workspace', async () => {
    const rename = { action: 'rename', symbol: 'one', new_name: 'two', path: 'a.txt' };
    const calls = [EDIT, { name: 'analyze_code', input: rename }];
    rig.server.respond(({ messages }) =>
      messages.at(-1).results.length ? { text: '.' } : { calls },
    );
    rig.conversation.choose('ask');
    await send();
    rig.conversation.choose('agent');
    rig.services.trusted = () => false;
    await send();
    const reading =
      'analyze_code,ask_user,delegate,fetch_url,list_directory,read_file,recall,search,update_tasks'.split(
        ',',
      );
    // Only a trusted workspace runs commands, and only where the sandbox keeps them from writing.
    const inAsk = rig.services.shell.hasSandbox ? [...reading, 'run_command'].sort() : reading;
    assert.deepEqual(
      rig.server.requests.map(({ tools }) => tools.sort()),
      [inAsk, inAsk, reading, reading],
    );
    assert.match(lastTurn().results[1].text, /You can only read/);
    assert.equal(file(), 'one\n');
  });

  it('stops changing files when the user switches to Ask during a run', async () => {
    rig.server.script({ text: 'Editing.', calls: [EDIT] }, { text: 'Oh.' });
    const done = send();
    await streaming(rig.conversation);
    rig.conversation.choose('ask');
    await done;
    assert.equal(file(), 'one\n');
  });

  it('gives a queued message, as edited, to the next step', async () => {
    let release;
    const hang = new Promise((resolve) => (release = resolve));
    rig.server.script({ thinking: 'Hm.', text: 'Wait.', calls: [READ], hang });
    rig.server.script({ text: 'Done.' });
    const done = send();
    await streaming(rig.conversation);
    void send('Frist.');
    void send('Drop me.');
    rig.conversation.tell('A hunk was rejected.');
    const [first, second] = rig.conversation.queue;
    rig.conversation.editQueued(first.id, 'First.');
    rig.conversation.editQueued(second.id);
    release();
    await done;
    assert.equal(lastTurn().text, 'First.\nA hunk was rejected.');
    assert.deepEqual(rig.conversation.queue, []);
    assert.throws(() => rig.conversation.editQueued(first.id, 'Late.'), /already been sent/);
  });

  it('holds a queued message for the next run once another model is selected', async () => {
    let release;
    const hang = new Promise((resolve) => (release = resolve));
    rig.server.script({ text: 'Wait.', calls: [READ], hang }, { text: 'One.' }, { text: 'Two.' });
    const done = send();
    await streaming(rig.conversation);
    rig.profile = rig.server.profile('openai');
    void send('Private.');
    release();
    await done;
    const told = rig.server.requests.filter(({ body }) => JSON.stringify(body).includes('Private'));
    assert.deepEqual(
      told.map(({ format }) => format),
      ['openai'],
    );
  });

  it('shows nothing that a provider emits after Stop', async () => {
    const texts = [];
    rig.conversation.on('update', ({ live }) => live?.type === 'text' && texts.push(live.text));
    let emit;
    const reply = (_, options) => {
      (emit = options.emit)({ type: 'text', text: 'early' });
      void rig.conversation.stop();
      return new Promise(() => {});
    };
    rig.services.connect = async () => ({
      profile: rig.profile,
      provider: { reply },
      contextWindow: 9e4,
    });
    await send();
    emit({ type: 'text', text: 'late' });
    assert.deepEqual(texts, ['early']);
  });

  it('stores what a memory kept, although it changed the list that it was given', async () => {
    rig.server.script({ text: 'First.' }, { text: 'Second.' });
    await send();
    await send();
    rig.settings.strategy = 'mine';
    rig.services.strategy = () => ({ compact: async (all) => (all.splice(1, 2), all) });
    await rig.conversation.compact();
    const { messages } = rig.another().conversations.open(rig.conversation.log.id).state.context;
    assert.deepEqual(
      messages.map(({ blocks }) => blocks[0].text),
      ['Go.', 'Second.'],
    );
  });

  it('keeps the queue on Stop and over a reload, and sends it on Continue', async () => {
    rig.server.script({ text: 'Wait.', hang: true }, { text: 'Done.' });
    void send();
    await streaming(rig.conversation);
    void send('Later.');
    await rig.conversation.stop();
    const reopened = rig.another().conversations.open(rig.conversation.log.id);
    assert.equal(reopened.queue[0].text, 'Later.');
    assert.equal((await reopened.resume()).outcome, 'done');
    assert.deepEqual(
      rig.server.requests[1].messages.map(({ text }) => text),
      ['Go.', 'Wait.', 'Later.'],
    );
  });

  it('leaves a queue on hold when it compacts, unless a message is sent meanwhile', async () => {
    rig.server.script({ text: 'Wait.', hang: true });
    rig.server.respond(() => ({ text: 'Done.' }));
    void send();
    await streaming(rig.conversation);
    void send('Later.');
    await rig.conversation.stop();
    await rig.conversation.compact();
    assert.equal(rig.conversation.queue[0]?.text, 'Later.');
    const compacted = rig.conversation.compact();
    void send('Now.');
    await compacted;
    assert.deepEqual(rig.conversation.queue, []);
    assert.match(lastTurn().text, /Later\.\s+Now\.$/);
  });

  it('never takes typed text for an approval', async () => {
    rig.settings.edits = 'ask';
    await new Promise((asked) => {
      rig.answer = () => void asked(undefined);
      rig.server.script({ calls: [EDIT] });
      void send();
    });
    void send('yes, allow');
    assert.equal(rig.conversation.questions.waiting.length, 1);
    await rig.conversation.stop();
    assert.deepEqual([file(), rig.conversation.questions.waiting], ['one\n', []]);
  });

  it('keeps the question after a failure, and answers it on Retry', async () => {
    rig.server.script({ fault: { status: 401 } }, { text: 'Here.' });
    await send('Why?');
    assert.equal(lastEnd().fix, 'setKey');
    assert.deepEqual(await rig.conversation.resume(), { outcome: 'done', text: 'Here.' });
    assert.equal(lastTurn().text, 'Why?');
  });

  it('warns about repeated calls, then pauses, and can be continued', async () => {
    const other = { name: 'list_directory', input: { path: '.' } };
    rig.server.respond(({ messages }) => ({ calls: [messages.length % 4 === 1 ? READ : other] }));
    assert.equal((await send()).outcome, 'paused');
    const warned = rig.server.requests.map(({ messages }) => /repeat/.test(messages.at(-1).text));
    assert.deepEqual([warned.indexOf(true), warned.length], [5, 9]);
    rig.server.script({ text: 'Done.' });
    assert.equal((await rig.conversation.resume()).outcome, 'done');
  });

  it('does not take the same check after each new edit for a repeat', async () => {
    const check = { name: 'run_command', input: { command: 'true' } };
    const write = (n) => ({ name: 'write_file', input: { path: `${n}.txt`, content: 'x' } });
    for (let n = 0; n < 6; n++) rig.server.script({ calls: [write(n), check] });
    rig.server.script({ text: 'Done.' });
    assert.equal((await send()).outcome, 'done');
    assert.doesNotMatch(JSON.stringify(rig.server.requests.at(-1).messages), /another way/);
  });

  it('overwrites a file only once the model has been sent what it read', async () => {
    const write = (content) => ({ name: 'write_file', input: { path: 'a.txt', content } });
    rig.server.script({ calls: [READ, write('blind\n'), EDIT, write('blind\n')] }, { text: '.' });
    await send();
    assert.equal(file(), 'two\n');
    assert.match(JSON.stringify(lastTurn()), /write in a later step/);
    rig.server.script({ calls: [READ, write('three\n'), write('four\n')] }, { text: '.' });
    await send();
    assert.equal(file(), 'four\n');
  });

  it('reports an edit although Stop came while it was being checked', async () => {
    const problems = async () => {
      if (file() === 'one\n') return [];
      void rig.conversation.stop();
      return new Promise(() => {});
    };
    const { reader, editor } = rig.scratch;
    const language = { ...reader.language, problems };
    rig.services.files = () => ({ editor, reader: { ...reader, language } });
    rig.server.script({ calls: [EDIT] });
    assert.equal((await send()).outcome, 'stopped');
    assert.deepEqual(lastEnd().effects.edited, ['a.txt']);
  });

  it('stops while it waits to connect, and while a provider ignores Stop', async () => {
    const never = () => (void rig.conversation.stop(), new Promise(() => {}));
    rig.services.connect = never;
    assert.equal((await send()).outcome, 'stopped');
    const connection = { profile: rig.profile, provider: { reply: never }, contextWindow: 9e4 };
    rig.services.connect = async () => connection;
    assert.equal((await send()).outcome, 'stopped');
  });

  it('does not run a command that is allowed after a switch to Ask', async () => {
    rig.answer = () => (rig.conversation.choose('ask'), { allow: true });
    rig.server.script({ calls: [{ name: 'run_command', input: { command: 'rm a.txt' } }] }, {});
    await send();
    assert.equal(file(), 'one\n');
  });

  it('says once that the cap cannot act on a hosted model of unknown price', async () => {
    const { provider, ...local } = await rig.services.connect();
    const profile = { ...local.profile, baseUrl: 'https://gateway.example' };
    rig.services.connect = async () => ({ ...local, provider, profile });
    rig.server.respond(() => ({ text: 'Yes.' }));
    await send();
    await send();
    const [notice, ...more] = rig.conversation.log.entries.filter(({ type }) => type === 'notice');
    assert.match(notice.text, /price of test-model is unknown/);
    assert.deepEqual(more, []);
  });

  it('pauses when denied calls go on with varied arguments', async () => {
    rig.answer = () => ({ allow: false });
    rig.server.respond(({ messages }) => ({
      calls: [{ name: 'run_command', input: { command: `touch ${messages.length}` } }],
    }));
    await send();
    assert.match(lastEnd().message, /8 calls in a row/);
    assert.equal(rig.server.requests.length, 8);
  });

  it('pauses at the spending cap, and shows an unknown price as unknown', async () => {
    rig.server.respond(() => ({ calls: [READ], usage: { input: 1000, output: 0 } }));
    rig.profile.price = { input: 3000, output: 0 };
    assert.equal((await send()).outcome, 'paused');
    assert.deepEqual([rig.server.requests.length, lastEnd().usage.cost], [2, 6]);
    rig.profile = rig.server.profile('openai');
    rig.server.script({ text: 'Done.' });
    assert.equal((await rig.conversation.resume()).outcome, 'done');
    assert.equal(rig.conversation.state.usage.cost, undefined);
  });

  it('ends a run that edited files with what the log says, not the model', async () => {
    const command = { name: 'run_command', input: { command: 'touch made; exit 3' } };
    rig.server.script({ calls: [command] }, { calls: [EDIT] }, { text: 'All tests pass.' });
    await send();
    const { effects, checks } = lastEnd();
    assert.deepEqual(effects, { edited: ['a.txt'], changedByCommands: ['made'] });
    assert.deepEqual(checks, { afterChange: true, commands: [] });
  });

  it('asks before a tool from outside, unless it only reads or is allowed', async () => {
    const outside = (name, readOnly) => ({
      name,
      readOnly,
      description: name,
      schema: { type: 'object' },
      run: async () => ({ text: 'ran' }),
    });
    rig.services.outsideTools = async () => [outside('look', true), outside('post', false)];
    const answers = [
      { allow: false, reason: 'Not now.' },
      { allow: true, always: true },
    ];
    rig.answer = () => answers.shift();
    const calls = ['look', 'post', 'post', 'post'].map((name) => ({ name, input: {} }));
    rig.server.script({ calls }, { text: 'Done.' });
    await send();
    const texts = lastTurn().results.map(({ text }) => text);
    assert.deepEqual(texts, [
      'ran',
      'The user denied this call. Their reason: Not now.',
      'ran',
      'ran',
    ]);
  });

  it('starts new conversations with notes, and recalls old ones', async () => {
    const remember = { name: 'remember', input: { note: 'Use pnpm.' } };
    rig.server.script({ calls: [remember] }, { text: 'We chose Postgres for its locks.' });
    await send('Pick a database.');
    rig.server.script({ calls: [{ name: 'recall', input: { query: 'postgres' } }] }, { text: '.' });
    await rig.conversations.open().send(said('Which?'));
    assert.match(rig.server.requests[2].system, /- Use pnpm\./);
    assert.match(lastTurn().results[0].text, /conversation "Pick a database".*\n.*for its locks/);
  });

  it('rebuilds the exact request of every step, across model switches', async () => {
    for (const format of FORMATS) {
      rig.profile = rig.server.profile(format);
      rig.server.script({ thinking: 'Hm.', calls: [READ, READ] }, { text: 'Done.' });
      await send();
    }
    const { log } = rig.another().conversations.open(rig.conversation.log.id);
    const rebuilt = await Promise.all(listSteps(log).map((step) => inspect(log, step)));
    assert.deepEqual(
      rebuilt.map(({ request }) => JSON.parse(JSON.stringify(request))),
      rig.server.requests.map(({ body }) => body),
    );
    assert.match(rebuilt[0].timeline.join('\n'), /model <- this step\n.*tool read_file/);
  });

  it('leaves nothing on disk until it is used', () => {
    assert.ok(!existsSync(rig.conversation.log.folder));
  });
});
