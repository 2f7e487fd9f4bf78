import assert from 'node:assert/strict';
import { listOwners } from '../../src/app/review/owners';
import { isFromUser } from '../../src/memory/news';
import { startApp, writing } from '../support/app';
import { listNotices } from '../support/transcript';

describe('Undo and Redo beside a fork', () => {
  let rig, p;
  beforeEach(async () => {
    rig = await startApp();
    p = rig.open();
  });
  afterEach(async () => {
    await rig.close();
    assert.deepEqual(rig.server.refused, []);
  });

  const editLastMessage = (conversation) =>
    p.project.conversations.fork(
      conversation,
      conversation.log.entries.findLastIndex(
        (it) => it.type === 'message' && isFromUser(it.message),
      ),
    );

  /** As the commands do it. Gives the conversation that they go on to show. */
  async function reverseLatest(direction, shown) {
    const { review, conversations } = p.project;
    const latest = await review.findLatest(direction, shown);
    const [from] = listOwners(conversations, [latest], shown);
    await review.reverse(direction, { run: latest.run, from });
    return from;
  }

  it('stay in the fork to undo the run that it left out', async () => {
    const original = p.start();
    await p.say(original, 'Plan');
    await p.say(original, 'Draft it', writing('draft.txt', 'A\n'));
    const fork = editLastMessage(original);
    assert.equal(await reverseLatest('undo', fork), fork);
    assert.match(listNotices(fork).join(), /draft\.txt: deleted\./);
    const said = JSON.stringify((await p.say(fork, 'Think again')).messages);
    assert.match(said, /Plan.*Think again/);
    assert.doesNotMatch(said, /Draft it/);
  });

  it('redo from a new chat what was undone from one, past a fork without edits', async () => {
    await p.say(p.start(), 'Write late', writing('late.txt', 'A\n'));
    const talk = p.start();
    await p.say(talk, 'Only talk');
    const shown = await reverseLatest('undo', editLastMessage(talk));
    assert.match(listNotices(shown).join(), /late\.txt: deleted\./);
    const fresh = p.start();
    p.project.conversations.closeAllBut(fresh);
    await reverseLatest('redo', fresh);
    assert.equal(p.text('late.txt'), 'A\n');
  });
});
