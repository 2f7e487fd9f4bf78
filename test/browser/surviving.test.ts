import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createApp } from '../../src/app/app';
import { send } from '../../src/app/messages/send';
import type { Project } from '../../src/app/project';
import { Journal } from '../../src/changes/journal/journal';
import { getJournalFolder } from '../../src/changes/journals';
import { createTestHost } from '../support/host';
import { calling, eventually, gate, useSession } from '../support/session';

/** Notes each start, and ends when nobody reads its output any more. */
const WAIT = `require('fs').appendFileSync('starts.txt', 'x');
setInterval(() => console.log('still going'), 200);
`;

describe('A conversation in the packaged extension', () => {
  const loupe = useSession({
    files: {
      'wait.js': WAIT,
      'menu.txt': '龙井茶很贵\n',
      'long.txt': 'A line of the ledger, with nothing much in it.\n'.repeat(300),
    },
    settings: { 'loupe.commands.allow': ['node wait.js'], 'loupe.context.editor': false },
  });
  const draftIs = (text: string) =>
    eventually(async () => assert.equal(await loupe.input.inputValue(), text));
  const inStorage = (name: string) =>
    join(loupe.userDataDir, 'User/globalStorage/loupe.loupe', name);
  const stored = (file: string) =>
    readdirSync(inStorage('.'), { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith(file))
      .map((name) => readFileSync(inStorage(name), 'utf8'));
  const typeDraft = async (text: string) => {
    await loupe.input.fill(text);
    await eventually(() => assert.ok(stored('draft.json').join().includes(text)));
  };
  /** Another window's core, in this process, on the editor's folder and storage. */
  const inOtherWindow = async (act: (project: Project) => Promise<void>) => {
    const host = createTestHost({ profiles: [loupe.server.profile()] });
    const project = createApp({ ...host, storage: inStorage('.') }).open({
      roots: [{ name: 'shop', path: loupe.folder }],
      isTrusted: true,
    });
    try {
      await act(project);
    } finally {
      await project.dispose();
      host.remove();
    }
  };

  it('is resent through a fork, found by Chinese that a tool read, renamed, exported and deleted', async () => {
    // It counts the conversations in the history.
    await loupe.needsNewEditor();
    await loupe.run('First question');
    await loupe.run('What happened?');
    await loupe.newChat();
    await loupe.run('Read the menu', calling('read_file', { path: 'menu.txt' }));
    await loupe.run('Two windows');
    await loupe.transcript.getByText('Two windows').hover();
    await loupe.button('Edit in a Fork').last().click();
    await draftIs('Two windows');
    const said = JSON.stringify((await loupe.run('One window')).messages);
    assert.match(said, /Read the menu.*One window/);
    assert.doesNotMatch(said, /Two windows/);

    const { panel } = loupe;
    const items = panel.getByRole('list', { name: 'History' }).getByRole('listitem');
    const listed = (count: number) =>
      eventually(async () => assert.equal(await items.count(), count));
    const act = async (name: string) => {
      await items.last().hover();
      await items.last().getByRole('button', { name, exact: true }).click();
    };
    await loupe.command('Loupe: History');
    await listed(3);
    await panel.getByRole('button', { name: /^Fork: Read the menu\s*Current/ }).waitFor();
    await loupe.capture('history');
    await panel.getByRole('searchbox').fill('龙井');
    await listed(2);
    await act('Delete');
    await loupe.button('Delete for Good').click();
    await listed(1);
    await act('Rename');
    await panel.getByRole('textbox', { name: 'Title' }).fill('Tea prices');
    await loupe.page.keyboard.press('Enter');
    await act('Export');
    await loupe.saveAs('tea.md');
    await eventually(() => assert.match(loupe.read('tea.md'), /^# Tea prices[^]*One window/));

    await panel.getByRole('searchbox').fill('');
    await listed(2);
    await items.getByText('First question').click();
    await loupe.sees('What happened?');
  });

  it('keeps what is typed while the host hangs, does not bring it back once sent, and says that a reload stopped its run', async () => {
    await loupe.run('Are you there?');
    await typeDraft('Typed in time');
    loupe.killExtensionHost('SIGSTOP');
    try {
      await loupe.input.pressSequentially(', and too late');
    } finally {
      loupe.killExtensionHost();
    }
    // The browser's own reload gives the editor no time to write its storage.
    await loupe.page.getByRole('tab', { name: 'Loupe' }).focus();
    await Promise.all([loupe.page.waitForEvent('load'), loupe.command('Developer: Reload Window')]);
    await draftIs('Typed in time, and too late');
    await eventually(() => assert.match(stored('draft.json').join(), /in time, and too late/));
    loupe.server.script(calling('run_command', { command: 'node other.js' }));
    await loupe.input.press('Enter');
    await loupe.button('Deny').waitFor();
    await loupe.reload();
    await loupe.sees('Stopped when the window closed or reloaded.');
    await loupe.capture('stopped-by-reload');
    await loupe.sees('Typed in time, and too late');
    assert.equal(await loupe.input.inputValue(), '');
  });

  it('comes back with its draft after the host is killed mid-tool and mid-write, runs nothing again and leaves no litter', async () => {
    await loupe.setSettings({ 'loupe.edits': 'auto' });
    await loupe.run('Add one', calling('write_file', { path: 'cake.txt', content: 'Cake\n' }));
    loupe.server.script(calling('run_command', { command: 'node wait.js' }));
    await loupe.say('Wait for me');
    await loupe.sees('still going');
    await typeDraft('An unsent thought');
    loupe.killExtensionHost();

    // What a write leaves when a crash cuts it short.
    const journal = new Journal(getJournalFolder(inStorage('changes'), loupe.folder));
    const changes = [{ path: 'tart.txt', before: null, after: { link: 'cake.txt' }, review: null }];
    const set = { id: 'cut', run: 'r', conversation: 'c', by: 'edit' as const, at: 0, changes };
    await journal.lock(() => journal.append(new Map(), [{ type: 'begin', set }]));
    const leftover = '.loupe-cut.tmp';
    loupe.write(leftover, 'Ca');
    await loupe.reload();
    await loupe.sees('The run was interrupted');
    await loupe.row('Outcome unknown').waitFor();
    await draftIs('An unsent thought');
    // The other is what the interrupted command wrote.
    await loupe.panel.getByText('2 files changed').waitFor();
    assert.ok(!existsSync(join(loupe.folder, leftover)));

    loupe.expect();
    await loupe.button('Retry').click();
    assert.match((await loupe.answered()).messages.at(-1)!.results[0]!.text, /unknown/i);
    assert.equal(loupe.read('starts.txt'), 'x');

    // Nobody saw the command end, so Undo asks about its file.
    await loupe.command('Loupe: Undo Run');
    await loupe.button('Undo These').click();
    await loupe.sees('starts.txt: deleted.');
    await loupe.command('Loupe: Undo Run');
    await loupe.sees('cake.txt: deleted.');
    await loupe.command('Loupe: Redo Run');
    await eventually(() => assert.equal(loupe.read('cake.txt'), 'Cake\n'));
  });

  it('learns on getting the focus that another window kept its changes', async () => {
    const listed = loupe.panel.getByText(/files? changed/);
    await loupe.setSettings({ 'loupe.edits': 'auto' });
    await loupe.run('Add one', calling('write_file', { path: 'pie.txt', content: 'Pie\n' }));
    await listed.waitFor();
    await inOtherWindow(({ review }) => review.keep());
    // Under automation every page has the focus all the time.
    const recheck = `document.dispatchEvent(new Event('visibilitychange'))`;
    await loupe.page.evaluate(`document.hasFocus = () => false; ${recheck}`);
    await loupe.page.locator('.titlebar.inactive').waitFor({ state: 'attached' });
    await loupe.page.evaluate(`delete document.hasFocus; ${recheck}`);
    await listed.waitFor({ state: 'detached' });
  });

  it('loses nothing when the panel is hidden or reloaded mid-run', async () => {
    const rest = gate();
    loupe.expect({
      text: 'Let me look.',
      hang: rest.opened,
      ...calling('search', { pattern: 'x' }),
    });
    await loupe.say('Take your time');
    await loupe.sees('Let me look.');
    await loupe.input.fill('Typed just now');
    await loupe.page.getByRole('tab', { name: 'Explorer' }).click();
    await loupe.page.locator('.statusbar-item', { hasText: 'Loupe is working' }).waitFor();
    await loupe.page.getByRole('tab', { name: 'Loupe' }).click();
    await loupe.sees('Let me look.');
    await draftIs('Typed just now');

    await loupe.input.evaluate((it) => it.setAttribute('data-old', ''));
    await loupe.command('Developer: Reload Webviews');
    await loupe.panel.locator('textarea:not([data-old])').waitFor();
    await loupe.sees('Let me look.');
    await draftIs('Typed just now');
    rest.open();
    await loupe.answered();
  });

  it('tells of a run that fails out of sight, and leads back to it', async () => {
    const failure = gate();
    loupe.server.script({ gate: failure.opened, fault: { status: 400, message: 'Refused.' } });
    await loupe.say('Doomed');
    await loupe.page.getByRole('tab', { name: 'Explorer' }).click();
    await loupe.page.locator('.statusbar-item', { hasText: 'Loupe is working' }).waitFor();
    failure.open();
    await loupe.page.getByRole('button', { name: 'Open Loupe' }).waitFor();
    await loupe.capture('unseen-failure');
    await loupe.page.getByRole('button', { name: 'Open Loupe' }).click();
    await loupe.button('Retry').waitFor();
  });

  it('keeps the reason for a denial while the panel is hidden', async () => {
    loupe.expect(calling('run_command', { command: 'node other.js' }));
    await loupe.say('Run the other');
    const reason = loupe.panel.getByRole('textbox', { name: /Reason/ });
    await reason.fill('Not that one');
    await loupe.page.getByRole('tab', { name: 'Explorer' }).click();
    await loupe.page.locator('.statusbar-item', { hasText: 'Loupe is waiting' }).click();
    await loupe.button('Deny').click();
    assert.match((await loupe.answered()).messages.at(-1)!.results[0]!.text, /Not that one/);
  });

  it('stops from the status bar while the panel is hidden', async () => {
    loupe.server.script({ text: 'On and on', hang: true });
    await loupe.say('Go on');
    await loupe.sees('On and on');
    await loupe.page.getByRole('tab', { name: 'Explorer' }).click();
    const item = loupe.page.locator('.statusbar-item', { hasText: 'Loupe is working: Stop' });
    await item.click();
    await loupe.server.requests[0]!.closed;
    await item.waitFor({ state: 'hidden' });
    await loupe.page.getByRole('tab', { name: 'Loupe' }).click();
    await loupe.sees('Stopped.');
  });

  it('queues a message for the next step, lets it be edited, and keeps it on Stop', async () => {
    const { panel, server } = loupe;
    const step = gate();
    server.script(
      { gate: step.opened, ...calling('read_file', { path: 'menu.txt' }) },
      { text: 'Reading on', hang: true },
    );
    await loupe.say('Read the menu');
    await eventually(() => assert.equal(server.requests.length, 1));
    await loupe.say('Only cofee');
    await loupe.button('Edit Queued Text').click();
    await panel.getByRole('textbox', { name: 'Queued text' }).fill('Only tea');
    await loupe.page.keyboard.press('Enter');
    await panel.getByTitle('Only tea').waitFor();
    step.open();
    await loupe.sees('Reading on');
    assert.equal(server.requests[1]!.messages.at(-1)!.text, 'Only tea');

    await loupe.say('And cake');
    await loupe.button('Stop').click();
    await panel.getByText('The queue is on hold.').waitFor();
    await loupe.capture('queue');
    loupe.expect();
    await loupe.button('Resume').click();
    assert.match((await loupe.answered()).messages.at(-1)!.text, /And cake$/);
  });

  it('is read-only while another window runs it, and can be forked here', async () => {
    const { panel } = loupe;
    const rest = gate();
    loupe.server.script({ text: 'Seen from both.', hang: rest.opened });
    await inOtherWindow(async (project) => {
      await send(project, project.start(), { text: 'From next door' });
      await loupe.command('Loupe: History');
      await panel.getByRole('button', { name: /^From next door/ }).click();
      const notice = panel.getByText('another window is running this conversation');
      await notice.waitFor();
      await loupe.button('Fork').waitFor();
      await loupe.input.fill('Me too');
      assert.ok(await panel.getByRole('button', { name: 'Send' }).isDisabled());
      rest.open();
      await notice.waitFor({ state: 'detached' });
      await loupe.sees('Seen from both.');
    });
  });

  it('gives way to a new one when it is deleted while open', async () => {
    await loupe.run('Short-lived');
    await loupe.command('Loupe: History');
    await loupe.panel.getByRole('searchbox').fill('Short-lived');
    const items = loupe.panel.getByRole('list', { name: 'History' }).getByRole('listitem');
    await eventually(async () => assert.equal(await items.count(), 1));
    await items.hover();
    await items.getByRole('button', { name: 'Delete', exact: true }).click();
    await loupe.button('Delete for Good').click();
    await loupe.panel.locator('.welcome').waitFor({ state: 'attached' });
    await loupe.newChat();
    assert.doesNotMatch(JSON.stringify((await loupe.run('Afresh')).messages), /Short-lived/);
  });

  it('is compacted on demand, keeping the task and showing the summary', async () => {
    const reads = [1, 101, 201].map((offset) =>
      calling('read_file', { path: 'long.txt', offset, limit: 100 }),
    );
    await loupe.run('Audit the ledger, and never round.', ...reads);
    loupe.server.script({ text: 'The ledger is dull.' });
    await loupe.command('Loupe: Compact Context');
    await loupe.row('Compacted').click();
    await loupe.sees('The ledger is dull.');
    await loupe.capture('compaction');
    await loupe.idle();
    const said = JSON.stringify((await loupe.run('Go on')).messages);
    assert.match(said, /Audit the ledger, and never round\..*The ledger is dull/);
  });

  it('streams on when the panel is moved', async () => {
    loupe.spoilsEditor();
    const rest = gate();
    loupe.expect({
      text: 'Mind the move.',
      hang: rest.opened,
      ...calling('search', { pattern: 'x' }),
    });
    await loupe.say('Try another way');
    await loupe.sees('Mind the move.');
    await loupe.input.fill('Carried along');
    await loupe.command('View: Move View');
    await loupe.quickInput.getByPlaceholder('Select a View').fill('Chat');
    await loupe.pick('Chat');
    await loupe.pick('New Panel Entry');
    await loupe.page
      .locator('.part.panel')
      .getByRole('tab', { name: /Loupe|Chat/ })
      .waitFor();
    await loupe.sees('Mind the move.');
    await draftIs('Carried along');
    rest.open();
    await loupe.answered();
    await loupe.capture('wide');
  });
});
