import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../../scripts/programs';
import { ConversationStore } from '../../src/conversation/store/store';
import { StorageFolders } from '../../src/conversation/store/storage-folders';
import { said, startRig, type Rig } from '../support/conversations';

describe('The history of a folder', () => {
  let rig: Rig, top: string;
  beforeEach(async () => {
    rig = await startRig();
    top = scratchFolder('workspaces');
    for (const name of ['api', 'web', 'other']) mkdirSync(join(top, name));
  });
  afterEach(() => rig.close());

  const open = (name: string, folders = [name]) => {
    const workspaces = new StorageFolders(join(top, 'storage'), join(top, name), () =>
      folders.map((each) => join(top, each)),
    );
    const store = new ConversationStore(workspaces.own, rig.services, workspaces);
    const chat = async (text: string) => {
      const conversation = store.open();
      rig.server.script({ text: 'Ok.' });
      store.markLast(conversation);
      await conversation.send(said(text));
      return conversation;
    };
    const find = (elsewhere = false) => store.find('', new AbortController().signal, elsewhere);
    const titles = async () => (await find()).map(({ title }) => title).sort();
    return { workspaces, store, chat, find, titles };
  };

  it('follows it into a workspace and out again, and reaches no other folder', async () => {
    const first = await open('api').chat('In api');
    await open('other').chat('In other');
    const both = open('both.code-workspace', ['web', 'api']);
    assert.equal(both.store.openLast().log.folder, first.log.folder);
    await both.chat('In both');
    assert.deepEqual(await both.titles(), ['In api', 'In both']);
    assert.deepEqual(await open('api').titles(), ['In api', 'In both']);
    assert.deepEqual(await open('web').titles(), ['In both']);
  });

  it('follows it when it is renamed, twice', async () => {
    await open('api').chat('First');
    renameSync(join(top, 'api'), join(top, 'service'));
    await open('service').chat('Second');
    renameSync(join(top, 'service'), join(top, 'backend'));
    assert.deepEqual(await open('backend').titles(), ['First', 'Second']);
  });

  it('is one step away after a move to another disk, and then stays', async () => {
    await open('api').chat('First');
    await open('api').chat('Second');
    mkdirSync(join(top, 'copy'));
    rmSync(join(top, 'api'), { recursive: true });
    const copy = open('copy');
    assert.deepEqual(await copy.titles(), []);
    const [found] = await copy.find(true);
    assert.equal(found!.folder, join(top, 'api'));
    assert.equal(copy.store.open(found!.id).state.title, 'Second');
    assert.deepEqual(await open('copy').titles(), ['First', 'Second']);
  });

  it('is offered although its folder was never recorded, and reads a record of format 1', async () => {
    const storage = join(top, 'storage', 'old');
    cpSync('test/fixtures/conversation-1', storage, { recursive: true });
    assert.deepEqual(
      (await open('api').find(true)).map(({ folder }) => folder),
      [''],
    );
    cpSync('test/fixtures/workspace-1.json', join(storage, 'workspace.json'));
    assert.deepEqual(
      (await open('api').find(true)).map(({ folder }) => folder),
      ['/projects/shop'],
    );
  });

  it('keeps its order when a conversation is renamed', async () => {
    const { store, chat, find } = open('api');
    const { log } = await chat('Old');
    const [before] = await find();
    await chat('New');
    store.rename(log.id, 'Renamed');
    const [, after] = await find();
    assert.equal(after!.title, 'Renamed');
    assert.ok(Math.abs(after!.updatedAt - before!.updatedAt) < 2);
  });

  it('gives two windows a new conversation each', async () => {
    const { store } = open('api');
    const blank = store.open();
    blank.choose('ask');
    store.markLast(blank);
    const second = open('api').store.openLast();
    assert.notEqual(second.log.id, blank.log.id);
    assert.equal(second.state.mode, 'ask');
  });

  it('keeps no fork in which nothing was sent, and loses no rewritten text', async () => {
    const { store, chat, titles } = open('api');
    const original = await chat('Task');
    const index = original.log.entries.findIndex(({ type }) => type === 'message');
    const left = store.fork(original, index);
    assert.deepEqual(await titles(), ['Task']);
    store
      .getDraftFile(left)
      .write({ text: 'Rewritten', attachments: [], revision: { writer: 'w', number: 1 } });
    store.closeAllBut(original);
    assert.equal(existsSync(left.log.folder), false);
    assert.match(readFileSync(join(original.log.folder, 'draft.json'), 'utf8'), /Rewritten/);

    const used = store.fork(original, index);
    rig.server.script({ text: 'Ok.' });
    await used.send(said('Another task'));
    store.closeAllBut(original);
    assert.deepEqual(await titles(), ['Fork: Task', 'Task']);
  });
});
