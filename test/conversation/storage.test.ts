import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { listRuns } from '../../src/changes/review/run-status';
import { toMarkdown } from '../../src/conversation/export';
import { Log } from '../../src/conversation/log/log';
import { getWorkspaceKey } from '../../src/conversation/store/storage-folders';
import { createTitle } from '../../src/conversation/title';
import { getCalls } from '../../src/kernel/message';
import { said, startRig, streaming, type Rig } from '../support/conversations';
import { FORMATS } from '../support/model-server';

const READ = { name: 'read_file', input: { path: 'a.txt' } };

describe('Stored conversations', () => {
  let rig: Rig;
  beforeEach(async () => {
    rig = await startRig({ 'a.txt': 'Größe of the 数据库连接 "pool"\n' });
    rig.server.respond(() => ({ thinking: 'Hm.', text: 'Fine 😀.' }));
  });
  afterEach(async () => {
    await rig.close();
    assert.deepEqual(rig.server.refused, []);
  });
  const fileOf = ({ log }) => join(log.folder, 'log.jsonl');
  const put = (id, content) => {
    fs.mkdirSync(join(rig.storage, 'conversations', id), { recursive: true });
    fs.writeFileSync(join(rig.storage, 'conversations', id, 'log.jsonl'), content);
  };
  const titles = async (query?) =>
    (await rig.conversations.history.find(query)).map(({ title }) => title);
  const node = (script) => ['--import', 'tsx', '-e', script];

  it('open when cut at any byte, and go on validly in all three formats', async function () {
    this.timeout(180_000);
    rig.settings.tools = ['read_file'];
    rig.server.script({ thinking: 'Hm.', text: '读 😀', calls: [READ, READ] }, { text: 'Done.' });
    await rig.conversation.send(said('Read it.'));
    const whole = fs.readFileSync(fileOf(rig.conversation));
    const stored = new Log(rig.conversation.log.folder).entries;
    const continued = new Set();
    for (let cut = 0; cut <= whole.length; cut++) {
      put('cut', whole.subarray(0, cut));
      const window = rig.another();
      const conversation = window.conversations.open('cut');
      const { entries, folder } = conversation.log;
      assert.equal(conversation.fault, undefined);
      const complete = whole.subarray(0, cut + 1).filter((byte) => byte === 10).length;
      assert.deepEqual(entries.slice(0, complete), stored.slice(0, complete));
      assert.deepEqual(new Log(folder).entries, JSON.parse(JSON.stringify(entries)));
      const { messages } = conversation.state.context;
      const results = messages.filter(({ blocks }) => blocks[0].type === 'tool_result');
      assert.equal(results.length, messages.flatMap(getCalls).length);
      // The request depends only on the whole lines, so each such state is sent once.
      if (continued.has(complete)) continue;
      continued.add(complete);
      window.settings.tools = rig.settings.tools;
      for (const format of FORMATS) {
        window.profile = rig.server.profile(format);
        assert.equal((await conversation.send(said('Go on.'))).outcome, 'done');
      }
    }
    assert.equal(continued.size, rig.conversation.log.entries.length + 1);
  });

  it('open whole from format 1, with their draft, and go on', async () => {
    fs.cpSync('test/fixtures/conversation-1', rig.storage, { recursive: true });
    const { conversations } = rig.another();
    const conversation = conversations.openLast();
    const lines = fs.readFileSync(fileOf(conversation), 'utf8').trimEnd().split('\n');
    assert.deepEqual(
      conversation.log.entries,
      lines.map((line) => JSON.parse(line)),
    );
    assert.equal(new Set(conversation.log.entries.map(({ type }) => type)).size, 13);
    assert.equal(conversation.state.title, 'Change one to two');
    assert.deepEqual(
      conversation.queue.map(({ text }) => text),
      ['Still queued.'],
    );
    assert.equal(conversations.getDraftFile(conversation).read().text, 'Half a thought');
    assert.equal((await conversation.resume()).outcome, 'done');
    assert.match(rig.server.requests[0].messages[0].text, /Change one to two/);
  });

  it('refuse a newer format by name, and leave it alone', async () => {
    const content = '{"type":"header","format":2,"at":1}\n{"type":"run"';
    put('new', content);
    assert.throws(() => rig.conversations.open('new'), /format 2.*Update Loupe/);
    assert.match((await rig.conversations.history.find())[0].problem, /format 2/);
    assert.equal(
      fs.readFileSync(join(rig.storage, 'conversations/new/log.jsonl'), 'utf8'),
      content,
    );
  });

  it('are read-only in a second window while they run, and can be forked there', async () => {
    rig.server.script({ text: 'Wait.', hang: true });
    void rig.conversation.send(said('First.'));
    await streaming(rig.conversation);
    const { conversations } = rig.another();
    const there = conversations.open(rig.conversation.log.id);
    assert.ok(there.log.elsewhere);
    assert.throws(() => there.send(said('Mine.')), /Another window/);
    await assert.rejects(conversations.remove(there.log.id), /Another window/);
    assert.equal((await conversations.fork(there).send(said('Forked.'))).outcome, 'done');
    await rig.conversation.stop();
    await there.send(said('Mine.'));
    const texts = rig.server.requests.at(-1).messages.map(({ text }) => text);
    assert.deepEqual(texts, ['First.', 'Wait.', 'Mine.']);
  });

  it('survive two processes that write at once', async () => {
    const writer = (name) => `
      const { Log } = require('./src/conversation/log/log');
      const log = (id) => new Log(${JSON.stringify(join(rig.storage, 'conversations'))} + '/' + id);
      const shared = log('shared');
      for (let n = 0; n < 50; n++) {
        log('${name}' + n).append({ type: 'title', title: 'Chat' });
        for (;;) try { shared.append({ type: 'notice', text: '${name}' + n }); break; } catch {}
      }`;
    await Promise.all(
      ['a', 'b'].map((name) => promisify(execFile)(process.execPath, node(writer(name)))),
    );
    assert.equal((await titles()).length, 100);
    const { entries } = rig.conversations.open('shared').log;
    assert.deepEqual([entries.length, new Set(entries.map(({ text }) => text)).size], [101, 101]);
  });

  it('come back whole if the user writes in one that another window deleted', async () => {
    await rig.conversation.send(said('Keep me.'));
    await rig.another().conversations.remove(rig.conversation.log.id);
    await rig.conversation.send(said('More.'));
    assert.deepEqual(await titles('keep more'), ['Keep me']);
  });

  it('are not written by a window that slept through the loss of its lock', async () => {
    rig.server.script({ text: 'Wait.', hang: true });
    void rig.conversation.send(said('First.'));
    await streaming(rig.conversation);
    const { folder, id } = rig.conversation.log;
    for (const name of fs.readdirSync(folder)) fs.utimesSync(join(folder, name), 1, 1);
    const taken = rig.another().conversations.open(id);
    await rig.conversation.stop();
    assert.match(rig.conversation.fault, /Another window/);
    assert.equal(new Log(folder).entries.length, taken.log.entries.length);
  });

  it("fork with today's mode, and with undo", async () => {
    const input = { path: 'new.txt', content: 'x' };
    rig.server.script({ calls: [{ name: 'write_file', input }] });
    await rig.conversation.send(said('Write.'));
    rig.conversation.choose('ask');
    const { state, log } = rig.conversations.fork(rig.conversation);
    const undoable = await rig.services.journals.open(rig.scratch, async (folders) =>
      listRuns(folders, 'undo').map(({ run }) => run),
    );
    const runs = log.entries.flatMap((entry) => (entry.type === 'run' ? entry.id : []));
    assert.deepEqual([state.mode, undoable.length, undoable], ['ask', 1, runs]);
  });

  it('are free at once when the process that held them is killed', () => {
    const folder = join(rig.storage, 'conversations', 'held');
    const script = `
      new (require('./src/conversation/log/log').Log)(${JSON.stringify(folder)}).lock();
      process.kill(process.pid, 'SIGKILL');`;
    spawnSync(process.execPath, node(script));
    assert.ok(fs.readdirSync(folder).some((name) => name.endsWith('.lock')));
    assert.equal(rig.conversations.open('held').log.elsewhere, false);
  });

  it('stop the run with a message when the disk fills, and go on once there is room', async () => {
    const { default: realFs } = await import('node:fs');
    const { writeSync } = realFs;
    const full = (fd, bytes, offset) => {
      writeSync(fd, bytes, offset, 9);
      throw Object.assign(new Error('No space.'), { code: 'ENOSPC' });
    };
    rig.server.script({ text: 'Reading.', calls: [READ] });
    const done = rig.conversation.send(said('Go.'));
    await streaming(rig.conversation);
    const size = fs.statSync(fileOf(rig.conversation)).size;
    const { writeFileSync } = realFs;
    realFs.writeFileSync = (to, text, ...rest) =>
      typeof to === 'number' ? full(to, Buffer.from(text), 0) : writeFileSync(to, text, ...rest);
    const { outcome } = await done.finally(() => (realFs.writeFileSync = writeFileSync));
    assert.equal(outcome, 'error');
    assert.match(rig.conversation.fault, /disk is full/);
    assert.equal(fs.statSync(fileOf(rig.conversation)).size, size);
    assert.equal((await rig.conversation.resume()).outcome, 'done');
  });

  it('are listed, searched by all that was said and found, renamed and deleted', async () => {
    rig.server.script({ calls: [READ] });
    await rig.conversation.send(said('Look at the file. Then think.'));
    await rig.conversations.open().send(said('Something else'));
    rig.conversations.open().choose('ask');
    assert.deepEqual((await titles()).sort(), ['Look at the file', 'Something else']);
    for (const query of ['据库', 'GRÖßE', '"pool"', 'THINK a.txt']) {
      assert.deepEqual(await titles(query), ['Look at the file'], query);
    }
    for (const query of ['tool_result', 'think missing', '.*'])
      assert.deepEqual(await titles(query), []);
    assert.match((await rig.conversations.history.find('据库'))[0].excerpt, /数据库连接/);
    rig.conversation.log.append({ type: 'title', title: 'Pools' });
    assert.ok((await titles()).includes('Pools'));
    await rig.conversations.remove(rig.conversation.log.id);
    assert.deepEqual(await titles(), ['Something else']);
    await assert.rejects(rig.conversations.remove('..'), /No conversation/);
  });

  it('fork before a message to edit it, or after a reply with its results', async () => {
    await rig.conversation.send(said('One.'));
    rig.server.script({ calls: [READ] });
    await rig.conversation.send(said('Two.'));
    const before = fs.readFileSync(fileOf(rig.conversation));
    const find = (test) =>
      rig.conversation.log.entries.findIndex(({ message }) => test(message?.blocks[0]));
    const edited = rig.conversations.fork(
      rig.conversation,
      find((block) => block?.text === 'Two.'),
    );
    assert.equal(rig.conversations.getDraftFile(edited).read().text, 'Two.');
    await edited.send(said('Deux.'));
    const titles = [rig.conversation, edited, rig.conversations.fork(edited)].map(
      ({ state }) => state.title,
    );
    assert.deepEqual(titles, ['One', 'Fork: One', 'Fork: One']);
    const texts = rig.server.requests.at(-1).messages.map(({ text }) => text);
    assert.deepEqual(texts, ['One.', 'Fine 😀.', 'Deux.']);
    await rig.conversations
      .fork(
        rig.conversation,
        find((block) => block?.type === 'tool_call'),
      )
      .resume();
    assert.match(rig.server.requests.at(-1).messages.at(-1).results[0].text, /Größe/);
    assert.deepEqual(fs.readFileSync(fileOf(rig.conversation)), before);
  });

  it('keep a fork once something is sent in it, even if its run never began', async () => {
    rig.server.script({ text: 'One.' });
    await rig.conversation.send(said('First.'));
    const at = rig.conversation.log.entries.findIndex(({ type }) => type === 'message');
    const { log } = rig.conversations.fork(rig.conversation, at);
    log.append({ type: 'message', message: said('Rewritten.') });
    rig.conversations.closeAllBut(rig.conversation);
    assert.ok(fs.existsSync(log.folder));
  });

  it("keep each window's draft of a new conversation", () => {
    const [mine, theirs] = [rig.conversations, rig.another().conversations];
    mine.getDraftFile(mine.open()).write({ text: 'Mine', attachments: [] });
    theirs.getDraftFile(theirs.open()).write({ text: '', attachments: [] });
    assert.equal(mine.getDraftFile(mine.open()).read().text, 'Mine');
  });

  it('hear of a job that ends after they were closed and opened again', async () => {
    rig.server.script({ text: 'Started.' }, { text: 'Still here', hang: true });
    await rig.conversation.send(said('Start it.'));
    rig.conversations.closeAllBut(rig.conversations.open());
    const again = rig.conversations.open(rig.conversation.log.id);
    void again.send(said('And now?'));
    await streaming(again);
    rig.conversation.reportJob({ job: '1', exitCode: 2, durationMs: 1 }, '', 'Job 1 has ended.');
    await again.stop();
    assert.equal(again.state.jobEnds['1'].exitCode, 2);
    assert.match(JSON.stringify(again.state.context.messages), /Job 1 has ended/);
  });

  it('list a fork from the first message, which may hold an undo', async () => {
    await rig.conversation.send(said('One.'));
    const first = rig.conversation.log.entries.findIndex(({ message }) => message);
    const fork = rig.conversations.fork(rig.conversation, first);
    assert.equal(rig.conversations.getDraftFile(fork).read().text, 'One.');
    const titles = (await rig.conversations.history.find()).map(({ title }) => title);
    assert.deepEqual(titles.sort(), ['Fork: One', 'One']);
  });

  it('export to Markdown in which results stay text', async () => {
    rig.scratch.put('a.txt', '```\n</details>\n');
    rig.server.script({ calls: [READ] });
    await rig.conversation.send(said('Read it.'));
    const markdown = toMarkdown('Title', rig.conversation.log.entries);
    assert.match(markdown, /^# Title\n\n## You\n\nRead it\.\n\n## Loupe\n/);
    assert.ok(markdown.includes('````\n1|```\n2|</details>\n````'));
    assert.match(markdown, /Fine 😀\.\n$/);
  });

  it('take their title from the first sentence', () => {
    assert.equal(
      createTitle(said('  Why is index.ts slow? It was fast.')),
      'Why is index.ts slow?',
    );
    assert.equal(createTitle(said('修复这个错误。然后运行测试。')), '修复这个错误');
    assert.equal(createTitle(said('😀'.repeat(100))), `${'😀'.repeat(39)}…`);
  });

  it('have one key for a workspace, however Windows spells its path', () => {
    assert.equal(getWorkspaceKey('c:\\p', 'win32'), getWorkspaceKey('C:/P/', 'win32'));
    assert.notEqual(getWorkspaceKey('/p', 'linux'), getWorkspaceKey('/P', 'linux'));
  });
});
