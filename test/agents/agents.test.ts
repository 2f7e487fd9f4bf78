import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { prepareAnalysis } from '../../src/agents/analysis';
import { loadCustomizations } from '../../src/agents/load-customizations';
import { listRuns } from '../../src/changes/review/run-status';
import { said, startRig, streaming, type Rig } from '../support/conversations';

const delegate = (agent, task = 'Look.') => ({ name: 'delegate', input: { agent, task } });
const WRITE = { name: 'write_file', input: { path: 'new.md', content: 'New.\n' } };
const answered = ({ messages }) => messages.at(-1).results.length > 0;

describe('Agents', () => {
  let rig: Rig;
  beforeEach(async () => (rig = await startRig({ 'a.txt': 'one\n' }, { contextWindow: 8192 })));
  afterEach(async () => {
    await rig.close();
    assert.deepEqual(rig.server.refused, []);
  });
  const send = (text = 'Go.') => rig.conversation.send(said(text));
  const define = (name, fields, prompt = 'Work.') =>
    rig.scratch.put(`.loupe/agents/${name}.md`, `---\n${fields}\n---\n${prompt}`);
  const results = () =>
    rig.server.requests
      .at(-1)
      .messages.at(-1)
      .results.map(({ text }) => text);

  it('load from Markdown however it was saved, and a bad file is reported with its line', async () => {
    const good =
      '---\r\ndescription: Reviews.\r\ntools: read_file, search\r\n---\r\nBe strict.\r\n';
    rig.scratch.put('.loupe/agents/审阅.md', Buffer.from(`\ufeff${good}`, 'utf16le'));
    define('a', 'description: Fine.\ntools: [read_file\nprofile: x');
    define('b', 'tools: []');
    define('c', 'description: Fine.\nname: doc_writer');
    define('d', 'description: Fine.\n\ntools: Read, Grep');
    rig.scratch.put('.loupe/agents/e.md', 'No fields.');
    const { agents, warnings } = await loadCustomizations(rig.scratch.reader);
    const [{ name, prompt, tools }, ...more] = agents.slice(3);
    assert.deepEqual(
      [name, prompt, tools, more],
      ['审阅', 'Be strict.', ['read_file', 'search'], []],
    );
    const places = warnings.map((warning) => /agents\/(.*?): /.exec(warning)[1]);
    assert.deepEqual(places, ['a.md:4', 'b.md:1', 'c.md:3', 'd.md:4', 'e.md:1']);
  });

  it('load with the loose fields that other agents take', async () => {
    define('a', 'description: Ships. Use for: releases\r\nargument-hint: [a] [b]\ntools: ["*"]');
    const { agents, warnings } = await loadCustomizations(rig.scratch.reader);
    const { description, tools } = agents.at(-1);
    assert.deepEqual([description, tools, warnings], ['Ships. Use for: releases', undefined, []]);
  });

  it('load although a folder of skills cannot be read', async () => {
    define('mine', 'description: Fine.');
    rig.scratch.put('.claude/skills/s/SKILL.md', '---\ndescription: Fine.\n---\n');
    // File modes do not stop root, as whom the tests may run.
    const { reader } = rig.scratch;
    const list = (folder) =>
      folder.shown === '.claude/skills' ? Promise.reject(new Error('EACCES')) : reader.list(folder);
    const { agents, warnings } = await loadCustomizations({ ...reader, list });
    assert.deepEqual([agents.at(-1).name, warnings], ['mine', ['.claude/skills: EACCES']]);
  });

  it('get a fresh context, return only their answer, and are there after a reload', async () => {
    rig.server.script(
      { calls: [delegate('file_reader', 'What is in a.txt?')] },
      { text: 'Reading.', calls: [{ name: 'read_file', input: { path: 'a.txt' } }] },
      { text: 'It says one.' },
      { text: 'Done.' },
    );
    await send();
    const child = rig.server.requests[1];
    assert.deepEqual(
      child.messages.map(({ text }) => text),
      ['What is in a.txt?'],
    );
    assert.deepEqual(child.tools, ['read_file', 'list_directory', 'search']);
    assert.deepEqual(results(), ['It says one.']);
    const { entries } = rig.another().conversations.open(rig.conversation.log.id).log;
    const { id } = entries.find(({ type }) => type === 'delegation');
    assert.equal(entries.filter(({ thread, message }) => thread === id && message).length, 4);
  });

  it('that only read run side by side, four at a time', async () => {
    let [active, most] = [0, 0];
    let open;
    const gate = new Promise((resolve) => (open = resolve));
    rig.server.script({ calls: [1, 2, 3, 4, 5, 6].map((n) => delegate('file_reader', `${n}`)) });
    rig.server.respond(async ({ messages }) => {
      most = Math.max(most, ++active);
      if (active === 4) setTimeout(open, 50);
      await gate;
      active--;
      return { text: messages[0].text };
    });
    await send();
    assert.deepEqual([most, results().join('')], [4, '123456']);
  });

  it('can only narrow permissions, and nest two deep', async () => {
    define('boss', 'description: Does all.\ntools: [delegate, write_file, run_command]');
    rig.settings.tools = ['delegate', 'write_file', 'read_file'];
    rig.conversation.choose('ask');
    rig.server.respond((request) =>
      answered(request) ? { text: 'Done.' } : { calls: [delegate('boss'), WRITE] },
    );
    await send();
    const offered = rig.server.requests.slice(0, 3).map(({ tools }) => tools.join());
    assert.deepEqual(offered, ['read_file,delegate', 'delegate', '']);
    assert.ok(!existsSync(rig.scratch.path('new.md')));
  });

  it("share the parent's approvals, journal and Stop", async () => {
    rig.settings.edits = 'ask';
    const asked = [];
    rig.answer = ({ kind }) => (asked.push(kind), { allow: true });
    rig.server.script({ calls: [delegate('doc_writer')] }, { calls: [WRITE] });
    rig.server.script({ text: 'Still writing', hang: true });
    const done = send();
    await streaming(rig.conversation);
    await rig.conversation.stop();
    assert.deepEqual([(await done).outcome, asked], ['stopped', ['edit']]);
    const { log } = rig.conversation;
    const undoable = await rig.services.journals.open(rig.scratch, async (folders) =>
      listRuns(folders, 'undo').map(({ run }) => run),
    );
    assert.deepEqual(undoable, [log.entries.find(({ type }) => type === 'run').id]);
    assert.deepEqual(log.entries.at(-1).effects.edited, ['new.md']);
    rig.server.script({ text: 'Done.' });
    await rig.conversation.resume();
    assert.match(results()[0], /did not finish \(stopped\)\. It changed new\.md\. .*check before/);
  });

  it("share the parent's spending cap, and may use a profile of their own", async () => {
    define('dear', 'description: Costs.\nprofile: dear\ntools: list_directory');
    rig.others = [
      rig.server.profile('openai', { name: 'dear', price: { input: 6000, output: 0 } }),
    ];
    rig.server.script({ calls: [delegate('dear')] });
    rig.server.script({ calls: [{ name: 'list_directory', input: {} }], usage: { input: 1000 } });
    assert.equal((await send()).outcome, 'paused');
    assert.deepEqual(
      rig.server.requests.map(({ format }) => format),
      ['anthropic', 'openai'],
    );
  });

  it('do not offer Select Model for a profile of their own', async () => {
    define('dear', 'description: Costs.\nprofile: dear');
    rig.others = [rig.server.profile('openai', { name: 'dear' })];
    rig.conversation.choose('agent', 'dear');
    rig.server.script({ fault: { status: 402 } });
    await send();
    const { fix, message } = rig.conversation.log.entries.at(-1);
    assert.equal(fix, undefined);
    assert.match(message, /used up.*The agent dear names this profile/);
  });

  it('are compacted by their own profile', async () => {
    define('private', 'description: Stays here.\nprofile: local');
    rig.others = [rig.server.profile('openai', { name: 'local', contextWindow: 8192 })];
    rig.conversation.choose('agent', 'private');
    rig.server.respond(() => ({ text: 'Noted.' }));
    for (const word of ['one', 'two', 'six']) await send(`${word} `.repeat(1200));
    await rig.conversation.compact();
    assert.deepEqual(
      rig.server.requests.map(({ format }) => format),
      ['openai', 'openai', 'openai', 'openai'],
    );
  });

  it('are chosen by Auto from their descriptions, once for each task', async () => {
    rig.conversation.choose('agent', 'auto');
    rig.server.script(
      { text: '`doc_writer`' },
      { text: 'Half', stop: 'length' },
      { text: 'Rest.' },
    );
    await send('写一份说明文档');
    await rig.conversation.resume();
    rig.server.script({ text: 'I cannot tell.' }, { text: 'Done.' });
    await send();
    const [routing, first] = rig.server.requests;
    assert.match(routing.system, /doc_writer: Writes documentation/);
    assert.match(routing.messages[0].text, /写一份说明文档/);
    assert.match(first.system, /You write documentation/);
    const runs = rig.conversation.log.entries.filter(({ routed }) => routed);
    assert.deepEqual(
      runs.map(({ agent }) => agent),
      ['doc_writer', 'doc_writer', 'loupe'],
    );
  });

  it('get a message that was queued for them, and the running agent does not', async () => {
    let release;
    const hang = new Promise((resolve) => (release = resolve));
    const read = { name: 'read_file', input: { path: 'a.txt' } };
    rig.server.script({ text: 'Wait.', calls: [read], hang }, { text: 'One.' }, { text: 'Two.' });
    const done = send();
    await streaming(rig.conversation);
    rig.conversation.choose('agent', 'file_reader');
    void send('For the reader.');
    release();
    await done;
    const told = rig.server.requests.filter(({ messages }) =>
      messages.at(-1).text.includes('For the'),
    );
    assert.deepEqual(
      told.map(({ tools }) => tools),
      [['read_file', 'list_directory', 'search']],
    );
  });

  it('follow AGENTS.md, nested ones once when beneath them, and see skills by name', async () => {
    rig.scratch.put('AGENTS.md', 'Root rule.');
    rig.scratch.put('web/AGENTS.md', 'Web rule.');
    rig.scratch.put('web/ui/x.ts', 'x');
    rig.scratch.put(
      '.agents/skills/ship/SKILL.md',
      '---\ndescription: Releases.\n---\nSecret steps.',
    );
    const read = (path) => ({ calls: [{ name: 'read_file', input: { path } }] });
    rig.server.script(read('a.txt'), read('web/ui/x.ts'), read('web/ui/x.ts'), { text: 'Done.' });
    await send();
    const { system, messages } = rig.server.requests.at(-1);
    assert.match(system, /Root rule[^]*- ship \(\.agents\/skills\/ship\/SKILL\.md\): Releases\./);
    assert.doesNotMatch(system, /Web rule|Secret steps/);
    const told = messages.flatMap(({ results }) => results.map(({ text }) => /rule/.test(text)));
    assert.deepEqual(told, [false, true, false]);
    rig.scratch.put('web/AGENTS.md', 'New rule.');
    rig.server.script(read('web/ui/x.ts'), { text: 'Done.' });
    await send();
    assert.match(results()[0], /New rule/);

    rig.services.trusted = () => false;
    rig.server.script(read('web/ui/x.ts'), { text: 'Done.' });
    await rig.conversations.open().send(said('Go.'));
    assert.doesNotMatch(JSON.stringify(rig.server.requests.at(-1).body), /(Root|Web) rule|ship/);
  });

  it('analyse 10,000 files in parts within an 8k window', async function () {
    this.timeout(120_000);
    for (let n = 0; n < 10_000; n++) rig.scratch.put(`pkg${n % 25}/m${n % 200}/f${n}.ts`, 'x');
    const { reader } = rig.scratch;
    const [root, signal] = [await reader.resolve('.'), new AbortController().signal];
    const { entry, request } = await prepareAnalysis(reader, root, { contextWindow: 8192, signal });
    rig.server.respond((request) => {
      const [, path] = /^Analyse ([^, ]+?)\.?[, ]/.exec(request.messages[0].text) ?? [];
      if (!path) return { text: 'Merged.' };
      if (answered(request)) return { text: `Report on ${path}. ${'More. '.repeat(2000)}` };
      return { calls: [{ name: 'list_directory', input: { path, depth: 3 } }] };
    });
    rig.conversation.log.append({ type: 'map', ...entry });
    assert.equal((await rig.conversation.send(request)).text, 'Merged.');
    const { text } = rig.server.requests.at(-1).messages[0];
    assert.equal(text.match(/Report on/g).length, 6);
    rig.server.reset();
    await send('And the tests?');
    assert.equal(rig.server.requests.length, 1);
  });
});
