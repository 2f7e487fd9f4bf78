import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { ActiveConversation } from '../../src/hosts/vscode/panel/active-conversation';
import { handleMessage } from '../../src/hosts/vscode/panel/messages';
import { openTestWindow } from '../support/editor-window';

describe('The shown conversation', () => {
  const draft = {
    text: 'Half a thought',
    attachments: [],
    revision: { writer: 'page', number: 1 },
  };
  let project, chat, first;
  const receive = (message) =>
    handleMessage({ active: chat, project, view: { post() {} } } as never, message);

  beforeEach(() => {
    project = openTestWindow();
    chat = new ActiveConversation(project);
    first = chat.current;
    first.log.append({ type: 'title', title: 'First' });
  });

  afterEach(async () => {
    chat.dispose();
    await project.dispose();
  });

  it('gets the draft that arrives just before a switch', async () => {
    const receiving = receive({ type: 'draft', draft });
    chat.switchTo(project.conversations.open());
    await receiving;
    const drafts = [first, chat.current].map(
      (each) => project.conversations.getDraftFile(each).read()?.text,
    );
    assert.deepEqual(drafts, [draft.text, undefined]);
  });

  it('stays deleted if a draft arrives while recall forgets it', async () => {
    const forget = project.index.forget.bind(project.index);
    project.index.forget = (id) => receive({ type: 'draft', draft }).then(() => forget(id));
    assert.ok(existsSync(first.log.folder));
    await receive({ type: 'deleteChat', id: first.log.id });
    assert.ok(!existsSync(first.log.folder));
    assert.equal(project.conversations.getDraftFile(chat.current).read()?.text, draft.text);
  });
});
