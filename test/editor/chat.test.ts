import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { ActiveConversation } from '../../src/hosts/vscode/panel/active-conversation';
import { handleMessage } from '../../src/hosts/vscode/panel/messages';
import { WindowServices } from '../../src/hosts/vscode/window-services';

describe('The shown conversation', () => {
  const draft = {
    text: 'Half a thought',
    attachments: [],
    revision: { writer: 'page', number: 1 },
  };
  let storage, services, chat, first;
  const receive = (message) =>
    handleMessage(
      { active: chat, services, view: { post() {} }, review: { refresh() {} } } as never,
      message,
    );

  beforeEach(() => {
    storage = mkdtempSync(join(tmpdir(), 'loupe-chat-'));
    services = new WindowServices({ globalStorageUri: vscode.Uri.file(storage) } as never);
    chat = new ActiveConversation(services.conversations);
    first = chat.current;
    first.log.append({ type: 'title', title: 'First' });
  });

  afterEach(async () => {
    chat.dispose();
    await services.dispose();
    rmSync(storage, { recursive: true, force: true });
  });

  it('gets the draft that arrives just before a switch', async () => {
    const receiving = receive({ type: 'draft', draft });
    chat.switchTo(services.conversations.open());
    await receiving;
    const drafts = [first, chat.current].map(
      (each) => services.conversations.getDraftFile(each).read()?.text,
    );
    assert.deepEqual(drafts, [draft.text, undefined]);
  });

  it('stays deleted if a draft arrives while recall forgets it', async () => {
    const forget = services.forget.bind(services);
    services.forget = (id) => receive({ type: 'draft', draft }).then(() => forget(id));
    assert.ok(existsSync(first.log.folder));
    await receive({ type: 'deleteChat', id: first.log.id });
    assert.ok(!existsSync(first.log.folder));
    assert.equal(services.conversations.getDraftFile(chat.current).read()?.text, draft.text);
  });
});
