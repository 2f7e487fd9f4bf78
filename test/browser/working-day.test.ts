import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gitIn } from '../support/git';
import { calling, eventually, useSession } from '../support/session';

const edit = (old_text: string, new_text: string) =>
  calling('edit_file', { path: 'a.txt', old_text, new_text });

describe('Undo over a working day, in the packaged extension', () => {
  const loupe = useSession({
    files: { 'a.txt': 'one\n' },
    settings: { 'loupe.edits': 'auto', 'terminal.integrated.defaultProfile.linux': 'bash' },
  });
  const holds = (text: string) => eventually(() => assert.equal(loupe.read('a.txt'), text));

  it('goes back to a message and returns, undoes runs together, and lets a commit end a review', async () => {
    const git = gitIn(loupe.folder, dirname(loupe.folder));
    git('init');
    git('add', '-A');
    git('commit', '-m', 'First');
    await loupe.run('Make it two', edit('one', 'two'));
    await loupe.run('Make it three', edit('two', 'three'));
    await loupe.run('Make it four', edit('three', 'four'));

    await loupe.button('Go Back to Here').nth(1).click();
    await holds('two\n');
    await eventually(async () => assert.equal(await loupe.input.inputValue(), 'Make it three'));
    await loupe.sees(/^Undid 2 runs\./);
    await loupe.capture('went-back');
    await loupe.button('Redo').click();
    await holds('four\n');
    await loupe.sees('Make it four');

    await loupe.button('Undo').nth(1).click();
    await loupe.button('Undo Them Together').waitFor();
    await loupe.capture('builds-on');
    await loupe.button('Undo Them Together').click();
    await holds('two\n');

    await loupe.button('Keep All').waitFor();
    git('commit', '-am', 'Two');
    await loupe.button('Keep All').waitFor({ state: 'detached' });
  });

  it('names what changed beside a terminal’s command, and leaves what is unticked', async () => {
    await loupe.command('Terminal: Create New Terminal');
    await loupe.page.locator('.terminal-command-decoration').first().waitFor();
    await loupe.page.keyboard.type('until [ -e made ]; do sleep 0.1; done; echo mine >notes\n');
    const command = 'echo two >a.txt; touch made; until [ -e notes ]; do sleep 0.1; done';
    loupe.expect(calling('run_command', { command }));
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
});
