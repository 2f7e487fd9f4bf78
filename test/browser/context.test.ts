import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { calling, eventually, focused, useSession } from '../support/session';

const CART = `export function total(prices: number[]): number {
  const sum: string = prices.reduce((a, b) => a + b, 0);
  return prices.length;
}
`;

describe('What the user sees, in the packaged extension', () => {
  const loupe = useSession({
    files: {
      'src/cart.ts': CART,
      'src/index.js': 'one\n',
      'lib/index.js': 'two\n',
      'src/params.js': '',
      'private.txt': 'hidden\n',
      '.env': 'TOKEN=sk-very-secret-value-1234\n',
      '.vscode/settings.json': JSON.stringify({
        'loupe.commands.deny': [],
        'loupe.secretFiles': [],
        'loupe.sandbox': 'write',
      }),
    },
    settings: {
      'terminal.integrated.defaultProfile.linux': 'bash',
      'loupe.commands.deny': ['curl'],
    },
    localSettings: {
      'loupe.commands.deny': ['touch'],
      'loupe.secretFiles': ['.env', 'private.txt'],
    },
  });
  const chips = () => loupe.panel.locator('.composer .chip');
  const lastSaid = ({ messages }) => messages.at(-1).text;
  const select = async (line: number | string, ...keys: string[]) => {
    await loupe.page.keyboard.press('Control+G');
    await loupe.enter('line', `:${line}`);
    await loupe.quickInput.waitFor({ state: 'hidden' });
    for (const key of keys) await loupe.page.keyboard.press(key);
  };

  it('keeps the guards of both sides of a remote window, whatever the repository says', async () => {
    const calls = [
      { name: 'run_command', input: { command: 'touch x' } },
      { name: 'run_command', input: { command: 'curl x' } },
      { name: 'read_file', input: { path: 'private.txt' } },
    ];
    const { results } = (await loupe.run('Try', { calls })).messages.at(-1)!;
    assert.match(
      results.map(({ text }) => text).join('\n'),
      /deny "touch"[^]*deny "curl"[^]*withheld/,
    );
  });

  it('sends the selection and its errors once, and not when its chip is removed', async () => {
    await loupe.openFile('src/cart.ts');
    await select(2, 'Shift+End');
    await chips().getByText('cart.ts:2 · 1 error').waitFor();
    await loupe.capture('editor-context');
    assert.match(
      lastSaid(await loupe.run('fix this error')),
      /src\/cart\.ts[^]*2\| {2}const sum[^]*src\/cart\.ts:2: Type 'number'/,
    );
    assert.equal(lastSaid(await loupe.run('And again')), 'And again');

    await loupe.openFile('src/index.js');
    await loupe.button('Remove index.js, as the editor shows it').click();
    await chips().waitFor({ state: 'detached' });
    assert.equal(lastSaid(await loupe.run('Without')), 'Without');
    await loupe.openFile('private.txt');
    await select(1, 'Shift+End');
    assert.equal(lastSaid(await loupe.run('Secret')), 'Secret');
  });

  it('attaches every selection with its key, and marks the part of a line', async () => {
    await loupe.openFile('src/cart.ts');
    await select('3:12', 'Control+Shift+L', 'Control+K', 'A');
    await eventually(async () => assert.equal(await chips().count(), 3));
    assert.equal(
      lastSaid(await loupe.run('These')).match(/only this is selected, from column \d+: prices$/gm)
        .length,
      3,
    );
  });

  it('attaches mentions that are typed in full, and sends an annotation as typed', async () => {
    assert.match(
      lastSaid(await loupe.run('Compare @src/index.js, please')),
      /src\/index\.js:\n1\|one/,
    );
    loupe.expect();
    await loupe.input.pressSequentially('add a JSDoc @param');
    await loupe.panel
      .getByRole('option', { name: /params/ })
      .first()
      .waitFor();
    await loupe.input.press('Enter');
    assert.equal(lastSaid(await loupe.answered()), 'add a JSDoc @param');

    for (const folder of ['src', 'lib']) {
      await loupe.input.pressSequentially(`@${folder}/ind`);
      await loupe.panel
        .getByRole('option', { name: `${folder}/index.js`, selected: true })
        .waitFor();
      await loupe.input.press('Enter');
    }
    assert.deepEqual(await chips().allInnerTexts(), ['src/index.js', 'lib/index.js']);
    await loupe.run('Both');
  });

  it('offers a command that failed in the terminal, and sends it only when picked', async () => {
    await loupe.command('Terminal: Create New Terminal');
    await loupe.page.locator('.terminal-command-decoration').first().waitFor();
    await loupe.page.keyboard.type('cat .env missing.txt\n');
    const offer = loupe.button('Add failed command: cat .env missing.txt');
    await offer.waitFor();
    await loupe.capture('terminal-offer');
    assert.equal(lastSaid(await loupe.run('Not yet')), 'Not yet');
    await offer.click();
    await loupe.button('Remove cat .env missing.txt').waitFor();
    for (const text of ['Why?', 'And @terminal again']) {
      const sent = lastSaid(await loupe.run(text));
      assert.match(sent, /\$ cat \.env missing\.txt\n[^]*No such file[^]*Exit code 1\./);
      assert.doesNotMatch(sent, /very-secret/);
    }
    await loupe.command('Terminal: Kill All Terminals');
  });

  it("attaches git's changes, and reviews them read-only", async () => {
    const env = { PATH: process.env.PATH, HOME: loupe.folder };
    const git = (...args: string[]) => execFileSync('git', args, { cwd: loupe.folder, env });
    git('init', '-qb', 'main');
    git('add', '-A');
    git('-c', 'user.name=T', '-c', 'user.email=t@example.com', 'commit', '-qm', 'Start');
    loupe.write('src/index.js', 'changed\n');
    loupe.write('src/new.js', 'brand new\n');
    loupe.write('.env', 'TOKEN=another-secret-value-5678\n');
    const sent = lastSaid(await loupe.run('Look at @changes now'));
    assert.match(sent, /-one\n\+changed[^]*\+brand new/);
    assert.doesNotMatch(sent, /secret/);

    loupe.server.script({ text: 'A bug at src/new.js:1.' });
    await loupe.command('Loupe: Review Git Changes');
    await loupe.transcript.getByRole('link', { name: 'src/new.js:1' }).waitFor();
    const request = loupe.server.requests.at(-1)!;
    assert.match(lastSaid(request), /\+brand new[^]*Review these changes/);
    assert.ok(!request.tools.includes('edit_file'));
  });

  it('takes a feature from a question and an edited plan to passing tests', async () => {
    const mode = loupe.panel.getByRole('combobox', { name: 'Mode', exact: true });
    await mode.selectOption('Plan');
    const question = {
      question: 'Where should the discount be rounded?',
      options: ['On each line', 'On the total'],
    };
    loupe.server.script(calling('ask_user', question), {
      text: '1. Add `discount.js`.\n2. Test it.',
    });
    await loupe.say('Add a discount');
    await loupe.button('On the total').waitFor();
    await focused(loupe.input);
    await loupe.capture('question');
    await loupe.button('On the total').click();
    await loupe.button('Edit Plan').click();
    assert.match(loupe.server.requests.at(-1)!.messages.at(-1)!.results[0]!.text, /On the total/);
    await loupe.panel
      .getByRole('textbox', { name: 'Plan' })
      .fill('1. Add discount.js, at 10%.\n2. Test it.');
    await loupe.capture('plan');

    const tasks = (...statuses: string[]) =>
      calling('update_tasks', {
        tasks: ['Add discount.js', 'Run the test'].map((text, at) => ({
          text,
          status: statuses[at],
        })),
      });
    loupe.expect(
      tasks('doing', 'todo'),
      calling('write_file', {
        path: 'discount.js',
        content: 'require("assert").equal(10 * 0.9, 9);\n',
      }),
      tasks('done', 'doing'),
      calling('run_command', { command: 'node discount.js', access: 'read' }),
    );
    await loupe.button('Implement').click();
    const list = loupe.panel.getByRole('list', { name: 'Tasks' });
    await loupe.button('Allow').waitFor();
    await loupe.capture('tasks');
    await loupe.button('Allow').click();
    const request = await loupe.answered();
    assert.match(
      JSON.stringify(request.body),
      /as the user approved it:\\n1\. Add discount\.js, at 10%/,
    );
    assert.match(request.messages.at(-1)!.results[0]!.text, /Exit code 0/);
    assert.equal(await mode.inputValue(), 'Agent');
    await list.getByRole('img', { name: 'In progress' }).waitFor();
  });
});
