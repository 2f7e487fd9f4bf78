import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import type { Question } from '../../src/protocol';
import { usePanel, type Panel } from '../support/panel-page';
import { reply, user } from '../support/panel-samples';

const COMMAND: Question = {
  kind: 'command',
  command: 'ls\u202e -a\r',
  folder: '.',
  reasons: [],
  rules: ['ls'],
};

function paste({ input }: Panel, content: string | [width: number, height: number]) {
  return input.evaluate(async (field, content) => {
    const clipboardData = new DataTransfer();
    if (typeof content === 'string') clipboardData.setData('text/plain', content);
    else {
      // Noise, which PNG cannot compress.
      const pixels = new ImageData(...content);
      for (let at = 0; at < pixels.data.length; at += 65_536) {
        crypto.getRandomValues(pixels.data.subarray(at, at + 65_536));
      }
      const canvas = new OffscreenCanvas(...content);
      canvas.getContext('2d')!.putImageData(pixels, 0, 0);
      clipboardData.items.add(
        new File([await canvas.convertToBlob()], 'shot.png', { type: 'image/png' }),
      );
    }
    field.dispatchEvent(new ClipboardEvent('paste', { clipboardData, cancelable: true }));
  }, content);
}

describe("The panel's input", () => {
  const open = usePanel();

  it('sends on Enter, and clears only what the host acknowledged', async () => {
    const panel = await open();
    await panel.input.fill('one');
    await panel.input.press('Shift+Enter');
    await panel.input.press('Enter');
    await panel.input.press('Enter');
    assert.deepEqual(
      (await panel.posted('send')).map(({ draft }) => draft.text),
      ['one\n'],
    );
    await panel.tell({ type: 'sent', error: 'The disk is full.' });
    assert.equal(await panel.page.getByRole('alert').innerText(), 'The disk is full.');
    assert.equal(await panel.input.inputValue(), 'one\n');

    await panel.input.press('Enter');
    await panel.input.pressSequentially('two');
    await panel.tell({ type: 'sent' });
    assert.equal(await panel.input.inputValue(), 'two');
    await panel.input.blur();
    assert.equal((await panel.posted('draft')).at(-1)?.draft.text, 'two');
  });

  it('takes up the state of format 1, and forgets its text once the host has stored it', async () => {
    const panel = await open();
    const load = async () => {
      await panel.page.reload();
      await panel.status({ questions: [{ id: 'q1', question: COMMAND }] });
      await panel.tell({ type: 'draft', draft: { text: '', attachments: [] }, writer: 'w' });
      return panel.input.inputValue();
    };
    const state = readFileSync('test/fixtures/panel-state-1.json', 'utf8');
    await panel.page.evaluate((json) => sessionStorage.setItem('state', json), state);
    const text = 'Typed while the host hung';
    assert.equal(await load(), text);
    const reason = panel.page.getByRole('textbox', { name: 'Reason' });
    assert.equal(await reason.inputValue(), 'Not that file');
    assert.equal((await panel.posted('draft')).at(-1)?.draft.text, text);

    await panel.tell({ type: 'draftSaved', revision: { writer: 'w', number: 0 } });
    assert.equal(await load(), text);
    const { revision } = (await panel.posted('draft')).at(-1)!.draft;
    await panel.tell({ type: 'draftSaved', revision });
    assert.equal(await load(), '');
  });

  it('does not bring back text that was sent', async () => {
    const panel = await open();
    const loadWith = async (unsaved: string, number: number) => {
      const state = JSON.stringify({ format: 1, unsaved, revision: { writer: 'old', number } });
      await panel.page.evaluate((json) => sessionStorage.setItem('state', json), state);
      await panel.page.reload();
      assert.equal(await panel.input.inputValue(), '');
      const draft = { text: '', attachments: [], revision: { writer: 'old', number: 10 } };
      await panel.tell({ type: 'draft', draft, writer: 'new' });
      return panel.input.inputValue();
    };
    assert.equal(await loadWith('Sent since', 10), '');
    assert.equal(await loadWith('Never sent', 11), 'Never sent');
  });

  it('leaves Enter to an input method in every field', async () => {
    const panel = await open({
      status: {
        queue: [{ id: 'q', text: 'a', attached: [] }],
        questions: [{ id: '1', question: COMMAND }],
      },
    });
    for (const name of ['Message', 'Reason', 'Queued text']) {
      if (name === 'Queued text') await panel.button('Edit Queued Text').click();
      const field = panel.page.getByRole('textbox', { name });
      await field.fill('你好');
      await field.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
      await field.dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
    }
    for (const type of ['send', 'answer', 'editQueued'] as const)
      assert.deepEqual(await panel.posted(type), []);
    await panel.page.keyboard.press('Enter');
    assert.deepEqual(await panel.posted('editQueued'), [
      { type: 'editQueued', id: 'q', text: '你好' },
    ]);
  });

  it('holds a queued message while the user looks elsewhere, until it is done or removed', async () => {
    const panel = await open({ status: { queue: [{ id: 'q', text: 'a', attached: [] }] } });
    await panel.button('Edit Queued Text').click();
    await panel.page.getByRole('textbox', { name: 'Queued text' }).fill('half');
    await panel.input.click();
    assert.deepEqual(await panel.posted('editQueued'), [
      { type: 'editQueued', id: 'q', text: 'half' },
    ]);
    assert.deepEqual(await panel.posted('holdQueued'), [{ type: 'holdQueued', id: 'q' }]);
    await panel.button('Remove from Queue').click();
    assert.deepEqual((await panel.posted('editQueued')).at(-1), { type: 'editQueued', id: 'q' });
    assert.deepEqual((await panel.posted('holdQueued')).at(-1), { type: 'holdQueued' });
  });

  it('can be set to send on Ctrl+Enter only', async () => {
    const panel = await open({ status: { sendKey: 'ctrlEnter' } });
    await panel.input.fill('a');
    await panel.input.press('Enter');
    await panel.input.press('Control+Enter');
    assert.deepEqual(
      (await panel.posted('send')).map(({ draft }) => draft.text),
      ['a\n'],
    );
  });

  it('recalls earlier messages with Up, but never over typed text', async () => {
    const { input } = await open({ log: [user('first'), reply('ok'), user('second')] });
    const seen = [];
    for (const key of ['ArrowUp', 'ArrowUp', 'ArrowUp', 'ArrowDown', 'ArrowDown', 'x', 'ArrowUp']) {
      await input.press(key);
      seen.push(await input.inputValue());
    }
    assert.deepEqual(seen, ['second', 'first', 'first', 'second', '', 'x', 'x']);
  });

  it('turns a mention with a space into a chip, and completes a slash', async () => {
    const panel = await open();
    await panel.input.pressSequentially('/co');
    assert.deepEqual(await panel.page.locator('#suggestions .verb').allTextContents(), [
      '/compact',
      'Code analyzer',
    ]);
    await panel.input.press('ArrowDown');
    await panel.input.press('Enter');
    await panel.input.pressSequentially('看@my no');
    assert.equal((await panel.posted('findMentions')).at(-1)?.query, 'my no');
    const attachment = { id: 'n', kind: 'file', label: 'my notes.md', uri: 'file:///n' } as const;
    await panel.tell({
      type: 'mentions',
      query: 'my no',
      items: [{ attachment, detail: 'docs/my notes.md' }],
    });
    await panel.input.press('Enter');
    await panel.input.press('Enter');
    assert.deepEqual(await panel.posted('send'), [
      {
        type: 'send',
        draft: { text: '/code_analyzer 看docs/my notes.md ', attachments: [attachment] },
      },
    ]);
  });

  it('takes an @ in a path for a part of it', async () => {
    const panel = await open();
    await panel.input.pressSequentially('See src/@types/a.ts.');
    assert.deepEqual(await panel.posted('findMentions'), []);
    await panel.input.pressSequentially(' @app/@modal');
    assert.equal((await panel.posted('findMentions')).at(-1)?.query, 'app/@modal');
  });

  it('makes chips of a huge paste and of an image, which it scales', async () => {
    const panel = await open();
    await paste(panel, 'line\n'.repeat(2000));
    await paste(panel, [1700, 1700]);
    const image = panel.page.locator('.chip img');
    await image.evaluate((img: HTMLImageElement) => img.decode());
    assert.equal(await image.evaluate((img: HTMLImageElement) => img.naturalWidth), 1568);
    await panel.button('Send').click();
    const [text, picture] = (await panel.posted('send'))[0]!.draft.attachments;
    assert.equal(text?.label, 'Pasted text, 2000 lines');
    assert.ok(picture?.kind === 'image' && picture.base64.length < 5_000_000);
  });

  it('refuses an image for a model without vision', async () => {
    const panel = await open({ status: { model: { profile: 'p', id: 'tiny', vision: false } } });
    await paste(panel, [4, 4]);
    assert.match(await panel.page.getByRole('alert').innerText(), /tiny cannot see images/);
  });

  it('passes on every file of a drop', async () => {
    const panel = await open();
    await panel.log.evaluate((log) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.setData('text/uri-list', 'file:///a');
      dataTransfer.setData('application/vnd.code.uri-list', 'file:///a\r\nfile:///b%20c');
      log.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    });
    assert.deepEqual((await panel.posted('drop'))[0]?.uris, ['file:///a', 'file:///b%20c']);
  });

  it('never lets typing or a double click answer an approval that has just appeared', async () => {
    const panel = await open();
    const questions = ['1', '2'].map((id) => ({ id, question: COMMAND }));
    await panel.input.focus();
    await panel.status({ running: true, questions });
    for (const key of ['y', 'Space', 'Enter']) await panel.page.keyboard.press(key);
    assert.deepEqual(await panel.posted('answer'), []);
    assert.equal(await panel.page.locator('.whole').innerText(), 'lsU+202E -aU+000D');

    await panel.button('Allow').click();
    await panel.status({ running: true, questions: questions.slice(1) });
    await panel.page.mouse.down({ clickCount: 2 });
    await panel.page.mouse.up({ clickCount: 2 });
    await panel.page.getByRole('textbox', { name: 'Reason' }).fill('Use git');
    await panel.button('Deny').click();
    assert.deepEqual(
      (await panel.posted('answer')).map(({ id, answer }) => [id, answer]),
      [
        ['1', { allow: true }],
        ['2', { allow: false, reason: 'Use git' }],
      ],
    );
  });

  it('keeps the draft while the mode changes and the history is used from the keyboard', async () => {
    const panel = await open();
    const { keyboard } = panel.page;
    await panel.input.fill('draft');
    const mode = panel.page.getByRole('combobox', { name: 'Mode', exact: true });
    await mode.selectOption('Ask');
    assert.equal((await panel.posted('choose'))[0]?.mode, 'ask');
    await panel.status({ mode: 'ask' });
    assert.equal(await mode.inputValue(), 'Ask');

    await panel.tell({ type: 'openHistory' });
    await keyboard.type('tax');
    await panel.tell({
      type: 'history',
      query: 'tax',
      items: [{ id: 'b', title: 'Old', updatedAt: 0 }],
    });
    for (const key of ['ArrowDown', 'Tab', 'Enter', 'N', 'Enter', 'Shift+Tab', 'Enter', '!'])
      await keyboard.press(key);
    assert.deepEqual(await panel.posted('renameChat'), [
      { type: 'renameChat', id: 'b', title: 'N' },
    ]);
    assert.deepEqual(await panel.posted('openChat'), [{ type: 'openChat', id: 'b' }]);
    assert.equal(await panel.input.inputValue(), 'draft!');
  });

  it('shows a chosen agent whose file is gone, so that another can be chosen', async () => {
    const panel = await open();
    await panel.status({ agent: 'gone' });
    const picker = panel.page.getByRole('combobox', { name: 'Agent', exact: true });
    assert.equal(await picker.inputValue(), 'gone');
    await picker.selectOption('General');
    assert.deepEqual(
      (await panel.posted('choose')).map(({ agent }) => agent),
      [undefined],
    );
  });

  it('deletes a conversation only after asking', async () => {
    const panel = await open();
    const items = [{ id: 'b', title: 'Old', updatedAt: 0 }];
    await panel.tell({ type: 'openHistory' });
    await panel.tell({ type: 'history', query: '', items });
    await panel.button('Delete').click();
    assert.deepEqual(await panel.posted('deleteChat'), []);
    await panel.button('Delete for Good').click();
    assert.deepEqual(await panel.posted('deleteChat'), [{ type: 'deleteChat', id: 'b' }]);
    assert.equal(await panel.page.getByRole('status').innerText(), 'No conversations yet.');
  });

  it("speaks the language of the host's bundle", async () => {
    const panel = await open({ l10n: { Send: '发送' } });
    assert.equal(await panel.button('发送').count(), 1);
  });
});
