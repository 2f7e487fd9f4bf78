import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gitIn } from '../support/git';
import { calling, eventually, focused, gate, useSession } from '../support/session';

const PRICE = 'exports.total = (price, count) => price + count;\n';
const FIXED = PRICE.replace('+', '*');
const TEST = `const assert = require('node:assert');
assert.strictEqual(require('./price').total(3, 4), 12);
console.log('1 passing');
`;
const STOCK = 'apples\nbread\ncheese\ndates\neggs\nflour\ngrapes\nhoney\nice\njam\nkale\n';

const edit = (path: string, old_text: string, new_text: string) =>
  calling('edit_file', { path, old_text, new_text });
const command = (command: string, more?: object) => calling('run_command', { command, ...more });

describe('Edits and commands in the packaged extension', () => {
  const loupe = useSession({
    files: {
      'package.json': '{ "name": "shop", "scripts": { "test": "node test.js" } }\n',
      'price.js': PRICE,
      'test.js': TEST,
      'serve.js': 'console.log(`pid ${process.pid}`); setInterval(() => {}, 1000);\n',
      'stock.txt': STOCK,
      'diary.txt': '',
      'a.txt': 'one\n',
    },
    settings: { 'terminal.integrated.defaultProfile.linux': 'bash' },
  });
  const holds = (name: string, text: string) =>
    eventually(() => assert.equal(loupe.read(name), text));
  const card = (text: string) => loupe.panel.locator('.approval', { hasText: text });
  const answer = (text: string, name: string) =>
    card(text).getByRole('button', { name, exact: true }).click();
  const shouting = [
    edit('stock.txt', 'apples', 'APPLES'),
    edit('stock.txt', 'eggs', 'EGGS'),
    edit('stock.txt', 'ice', 'ICE'),
    calling('write_file', { path: 'new.txt', content: 'Fresh\n' }),
  ];

  it('asks without taking focus or typing for an answer, and passes on a denial', async () => {
    const { page } = loupe;
    const step = gate();
    loupe.expect({ gate: step.opened, ...edit('price.js', '+', '-') });
    await loupe.say('Fix the total');
    await loupe.openFile('diary.txt');
    step.open();
    await card('price - count').waitFor();
    await page.keyboard.type('y ');
    await page.keyboard.press('ControlOrMeta+S');
    await holds('diary.txt', 'y ');

    await page.getByRole('tab', { name: 'Explorer' }).click();
    await page.getByRole('tab', { name: 'Loupe' }).locator('.badge', { hasText: '1' }).waitFor();
    await page.locator('.statusbar-item', { hasText: 'waiting for your decision' }).click();
    await card('price - count').getByRole('button', { name: 'price.js' }).click();
    await page.locator('.monaco-diff-editor .view-line', { hasText: 'price - count' }).waitFor();
    await loupe.row('Waiting for you').waitFor();
    await loupe.capture('approval');
    await loupe.panel.getByPlaceholder('Reason, if you deny').fill('Multiply instead');
    await loupe.button('Deny').click();
    assert.match((await loupe.answered()).messages.at(-1)!.results[0]!.text, /Multiply instead/);
    assert.equal(loupe.read('price.js'), PRICE);
    await page.locator('.tab', { hasText: 'proposed edit' }).waitFor({ state: 'detached' });
  });

  it('goes from a failing test to a passing one, says so, and undoes it', async () => {
    loupe.expect(
      command('npm test'),
      calling('read_file', { path: 'price.js' }),
      edit('price.js', '+', '*'),
      command('npm test 2>&1'),
    );
    await loupe.say('Make the test pass');
    await card('npm test').waitFor();
    await loupe.row(/npm test\s*Waiting for you/).waitFor();
    await loupe.capture('command');
    await answer('npm test', 'Always allow npm test');
    await answer('price * count', 'Allow');
    const results = (await loupe.answered()).messages.flatMap(({ results }) => results);
    assert.match(results.at(-4)!.text, /7 !== 12/);
    assert.match(results.at(-1)!.text, /1 passing/);
    assert.equal(loupe.read('price.js'), FIXED);
    assert.deepEqual(loupe.saved()['loupe.commands.allow'], ['npm test']);
    await loupe.sees(/Changed 1 file.*npm test 2>&1\s*exit 0/);
    await loupe.capture('cycle');

    await loupe.button('Undo').click();
    await holds('price.js', PRICE);
    await loupe.sees('price.js: restored.');
  });

  it('allows edits for the conversation, but not to configuration and schemas, and lists them', async () => {
    await loupe.openFile('stock.txt');
    loupe.expect(
      ...shouting,
      calling('write_file', { path: '.vscode/tasks.json', content: '{}\n' }),
      edit('package.json', '"name"', `"$schema": "${loupe.server.url}/schema.json", "name"`),
    );
    await loupe.say('Shout');
    await answer('APPLES', 'Allow edits in this conversation');
    await answer('tasks.json', 'Deny');
    await card('names a new remote schema').waitFor();
    await loupe.capture('remote-schema');
    await answer('names a new remote schema', 'Deny');
    await loupe.answered();
    assert.equal(
      loupe.read('stock.txt'),
      STOCK.replace(/apples|eggs|ice/g, (word) => word.toUpperCase()),
    );
    assert.ok(!existsSync(join(loupe.folder, '.vscode')));
    await focused(loupe.input);

    await loupe.panel.getByText('2 files changed').click();
    await loupe.button('Reject new.txt').waitFor();
    await loupe.page.locator('.codelens-decoration', { hasText: 'Reject' }).first().waitFor();
    await loupe.capture('review');
    await loupe.button('Review All').click();
    const diffs = loupe.page.locator('.multiDiffEditor');
    await diffs.locator('.view-line', { hasText: /APPLES/ }).waitFor();
    await diffs.getByText('new.txt').first().waitFor();
  });

  it('rejects hunks and tells the model, undoes and redoes, and keeps the rest', async () => {
    const { page, panel } = loupe;
    loupe.expect(...shouting);
    await loupe.say('Shout again');
    await answer('APPLES', 'Allow edits in this conversation');
    await loupe.answered();
    await loupe.openFile('stock.txt');
    await page.locator('.codelens-decoration a', { hasText: 'Reject' }).first().click();
    await holds('stock.txt', STOCK.replace('eggs', 'EGGS').replace('ice', 'ICE'));
    await loupe.editorShows(/^apples$/);
    await page.locator('.view-line', { hasText: 'EGGS' }).click();
    await page.keyboard.press('ControlOrMeta+K');
    await page.keyboard.press('Shift+N');
    await holds('stock.txt', STOCK.replace('ice', 'ICE'));
    const { text } = (await loupe.run('Carry on')).messages.at(-1)!;
    assert.match(text, /rejected[^]*-APPLES[^]*rejected[^]*-EGGS/);
    await loupe.sees('You rejected changes in stock.txt.');
    await loupe.capture('rejected');

    // Undo spares the user's own edit.
    await page.locator('.view-line', { hasText: 'bread' }).click();
    await page.keyboard.type(' rolls');
    await page.keyboard.press('ControlOrMeta+S');
    const mine = STOCK.replace('bread', 'bread rolls');
    await holds('stock.txt', mine.replace('ice', 'ICE'));
    await loupe.panel.getByText('2 files changed').waitFor();

    await loupe.command('Loupe: Undo Run');
    await loupe.sees('new.txt: deleted.');
    assert.equal(loupe.read('stock.txt'), mine);
    assert.ok(!existsSync(join(loupe.folder, 'new.txt')));
    await loupe.capture('undone');
    await loupe.command('Loupe: Redo Run');
    await holds('stock.txt', mine.replace('ice', 'ICE'));
    await holds('new.txt', 'Fresh\n');

    await page.locator('.view-line', { hasText: /^ICE$/ }).click();
    // The editor is slow to drop the lenses of the rejected hunks.
    const lenses = page.locator('.codelens-decoration', { hasText: 'Keep' });
    await eventually(async () => assert.equal(await lenses.count(), 1));
    await page.keyboard.press('ControlOrMeta+K');
    await page.keyboard.press('Shift+Y');
    await panel.getByText('1 file changed').waitFor();
    await loupe.button('Keep All').click();
    await panel.getByText('1 file changed').waitFor({ state: 'detached' });
    assert.match(loupe.read('stock.txt'), /ICE/);
    assert.equal(loupe.read('new.txt'), 'Fresh\n');
  });

  it('names the part of a command that asks, and lists the files that it changed', async () => {
    loupe.expect(command('npm test\u200b'), command('echo done > out.txt'));
    await loupe.say('Write it down');
    await card('npm test').locator('.reasons mark', { hasText: 'U+200B' }).first().waitFor();
    await answer('npm test', 'Deny');
    await answer('out.txt', 'Allow');
    await loupe.answered();
    await loupe.sees('Changed 1 file');
    await loupe.button('Reject All').click();
    await eventually(async () => {
      // It asks first if a busy machine made the command slow.
      await loupe.button('Undo These').evaluateAll((all) => all[0]?.click());
      assert.ok(!existsSync(join(loupe.folder, 'out.txt')));
    });
    await loupe.button('Redo').click();
    await holds('out.txt', 'done\n');
    await loupe.button('Keep All').click();
  });

  it('says when a card is from a conversation out of sight, and undoes that run short of a conflict', async () => {
    loupe.write('diary.txt', 'y ');
    const hint = loupe.panel.getByText('Another conversation is asking.');
    loupe.expect(edit('diary.txt', 'y', 'yes'));
    await loupe.say('Spell it out');
    await card('yes').waitFor();
    assert.equal(await hint.count(), 0);
    await loupe.newChat();
    await hint.waitFor();
    await loupe.command('Loupe: History');
    await loupe.panel.getByRole('button', { name: /^Spell it out\s*Running/ }).waitFor();
    await loupe.button('Back to Chat').click();
    await loupe.button('Allow').click();
    await holds('diary.txt', 'yes ');
    await loupe.page
      .locator('.statusbar-item', { hasText: 'Loupe is' })
      .waitFor({ state: 'hidden' });

    loupe.write('diary.txt', 'no ');
    await loupe.command('Loupe: Undo Run');
    await loupe.panel.getByText('It conflicts with later changes.').waitFor();
    await loupe.button('Compare').click();
    await loupe.page.locator('.tab', { hasText: 'diary.txt (conflict' }).waitFor();
    assert.equal(loupe.read('diary.txt'), 'no ');
    await loupe.capture('conflict');
    await loupe.button('Cancel').click();
  });

  it('stays in a fork to undo the run that it left out, and redoes that from a new chat', async () => {
    loupe.expect(calling('write_file', { path: 'draft.txt', content: 'A\n' }));
    await loupe.say('Draft it');
    await answer('draft.txt', 'Allow');
    await loupe.answered();
    const leftOut = loupe.transcript.getByText('Draft it');
    await leftOut.hover();
    await loupe.button('Edit in a Fork').click();
    await leftOut.waitFor({ state: 'detached' });
    await loupe.command('Loupe: Undo Run');
    await loupe.sees('draft.txt: deleted.');
    assert.equal(await leftOut.count(), 0);
    await loupe.newChat();
    await loupe.command('Loupe: Redo Run');
    await holds('draft.txt', 'A\n');
  });

  it('goes back to a message and returns, undoes runs together, and lets a commit end a review', async () => {
    await loupe.setSettings({ 'loupe.edits': 'auto' });
    const git = gitIn(loupe.folder, dirname(loupe.folder));
    git('init');
    git('add', '-A');
    git('commit', '-m', 'First');
    await loupe.run('Make it two', edit('a.txt', 'one', 'two'));
    await loupe.run('Make it three', edit('a.txt', 'two', 'three'));
    await loupe.run('Make it four', edit('a.txt', 'three', 'four'));

    await loupe.button('Go Back to Here').nth(1).click();
    await holds('a.txt', 'two\n');
    await eventually(async () => assert.equal(await loupe.input.inputValue(), 'Make it three'));
    await loupe.sees(/^Undid 2 runs\./);
    await loupe.capture('went-back');
    await loupe.button('Redo').click();
    await holds('a.txt', 'four\n');
    await loupe.sees('Make it four');

    await loupe.button('Undo').nth(1).click();
    await loupe.button('Undo Them Together').waitFor();
    await loupe.capture('builds-on');
    await loupe.button('Undo Them Together').click();
    await holds('a.txt', 'two\n');

    await loupe.button('Keep All').waitFor();
    git('commit', '-am', 'Two');
    await loupe.button('Keep All').waitFor({ state: 'detached' });
  });

  it('names what changed beside a terminal’s command, and leaves what is unticked', async () => {
    await loupe.command('Terminal: Create New Terminal');
    await loupe.page.locator('.terminal-command-decoration').first().waitFor();
    await loupe.page.keyboard.type('until [ -e made ]; do sleep 0.1; done; echo mine >notes\n');
    const script = 'echo two >a.txt; touch made; until [ -e notes ]; do sleep 0.1; done';
    loupe.expect(command(script));
    await loupe.say('Run it');
    await loupe.button('Allow').click();
    await loupe.answered();

    await loupe.command('Loupe: Undo');
    await loupe.panel.getByText('running in your terminal').last().waitFor();
    await loupe.panel.getByRole('checkbox', { name: 'notes' }).uncheck();
    await loupe.capture('doubtful');
    assert.equal(loupe.read('a.txt'), 'two\n');
    await loupe.button('Undo These').click();
    await loupe.sees('Not undone: notes');
    assert.deepEqual(
      [loupe.read('a.txt'), loupe.read('notes'), existsSync(join(loupe.folder, 'made'))],
      ['one\n', 'mine\n', false],
    );
    await loupe.capture('doubtful-left');

    await loupe.command('Loupe: Clear Undo History');
    await loupe.page
      .locator('.monaco-dialog-box')
      .getByRole('button', { name: /^Clear/ })
      .click();
    await loupe.button('Keep All').waitFor({ state: 'detached' });
    await loupe.command('Terminal: Kill All Terminals');
  });

  it('saves no note while the notes have unsaved typing', async () => {
    const remember = async () => {
      const { messages } = await loupe.run('Note it', calling('remember', { note: 'Use tabs.' }));
      return messages.at(-1)!.results[0]!.text;
    };
    await loupe.command('Loupe: Edit Notes');
    await loupe.page.locator('.view-line', { hasText: 'loupe-notes' }).click();
    await loupe.page.keyboard.press('ControlOrMeta+End');
    await loupe.page.keyboard.type('Mine');
    const unsaved = loupe.page.locator('.tab.dirty', { hasText: 'notes.md' });
    await unsaved.waitFor();
    assert.match(await remember(), /unsaved changes/);
    await loupe.command('File: Save All');
    await unsaved.waitFor({ state: 'detached' });
    assert.equal(await remember(), 'Saved.');
    await loupe.editorShows(/Use.tabs/);
    await loupe.editorShows('Mine');
  });

  it('shows a background job until the user ends it or closes the window', async () => {
    loupe.spoilsEditor();
    const first = await serve();
    await loupe.row('Check job').waitFor();
    await loupe.capture('job');
    await loupe.button('End node serve.js').click();
    await loupe.button('End node serve.js').waitFor({ state: 'detached' });
    await ended(first);

    const second = await serve();
    await loupe.page.goto('about:blank');
    await ended(second);
  });

  const ended = (pid: number) =>
    eventually(() => assert.throws(() => process.kill(pid, 0), /ESRCH/));

  async function serve(): Promise<number> {
    loupe.expect(command('node serve.js', { background: true }));
    await loupe.say('Serve');
    await answer('node serve.js', 'Allow');
    const [job] = /j[\da-f]{6}/.exec((await loupe.answered()).messages.at(-1)!.results[0]!.text)!;
    const read = calling('run_command', { job, offset: 0 });
    return eventually(async () => {
      const { messages } = await loupe.run('How is it?', read);
      return Number(/pid (\d+)/.exec(messages.at(-1)!.results[0]!.text)![1]);
    });
  }
});
