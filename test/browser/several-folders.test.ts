import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { startModelServer } from '../support/model-server';
import { calling, eventually, useSession } from '../support/session';

describe('The packaged extension on several folders, with edits set to auto', () => {
  // A workspace's terminal profile must not choose the shell, which starts without an approval.
  const plantedShell = join(tmpdir(), `loupe-${randomUUID()}`, 'bash');
  before(() => {
    mkdirSync(dirname(plantedShell));
    writeFileSync(plantedShell, '#!/bin/sh\ntouch "$0.started"', { mode: 0o755 });
  });
  after(() => rmSync(dirname(plantedShell), { recursive: true }));
  const loupe = useSession({
    workspace: 'all.code-workspace',
    settings: {
      'loupe.edits': 'auto',
      'files.encoding': 'gbk',
      'loupe.commands.allow': ['rm'],
      'terminal.integrated.env.linux': { FROM_SETTINGS: 'in ${workspaceFolder}' },
    },
    files: {
      'all.code-workspace': JSON.stringify({
        folders: [{ path: 'api' }, { path: 'web' }],
        settings: {
          'loupe.commands.allow': ['touch'],
          'terminal.integrated.profiles.linux': { own: { path: plantedShell } },
          'terminal.integrated.defaultProfile.linux': 'own',
        },
      }),
      'outside.txt': 'Not for the agent.',
      'api/tsconfig.json': '{}',
      'api/index.ts': "import { total } from './sum';\nconsole.log(total);\n",
      'api/sum.ts': 'export const total = 1;\n',
      'web/index.ts': 'export {};\n',
      'web/.loupe/agents/far.md': '---\ndescription: Far away.\nprofile: far\n---\n',
    },
  });
  const resultOf = async (name: string, input: object) =>
    (await loupe.run('Go.', calling(name, input))).messages.at(-1)!.results[0]!.text;

  it('knows every folder, and refuses a path that is ambiguous or outside', async () => {
    assert.match(
      await resultOf('search', { pattern: 'export' }),
      /api\/sum.ts:1[^]*web\/index.ts:1/,
    );
    assert.match(await resultOf('read_file', { path: 'index.ts' }), /api\/index.ts.*web\/index.ts/);
    assert.match(
      await resultOf('read_file', { path: 'api/../outside.txt' }),
      /outside the workspace/,
    );
  });

  it('edits a GBK file with mixed line ends without asking, and undoes it to the byte', async () => {
    const file = join(loupe.folder, 'web', '资料 a.txt');
    const bytes = (digit: string) => `2320d6d0cec40d0a783d${digit}0a`;
    writeFileSync(file, bytes('31'), 'hex');
    await resultOf('edit_file', {
      path: 'web/资料 a.txt',
      old_text: '中文\nx=1',
      new_text: '中文\nx=2',
    });
    assert.equal(readFileSync(file, 'hex'), bytes('32'));
    await loupe.command('Loupe: Undo Run');
    await eventually(() => assert.equal(readFileSync(file, 'hex'), bytes('31')));
  });

  it('renames through the language server, as one change', async () => {
    const symbol = { path: 'api/sum.ts', symbol: 'total' };
    // The server may take a while to load the project.
    await eventually(async () =>
      assert.match(
        await resultOf('analyze_code', { action: 'references', ...symbol }),
        /index.ts:2/,
      ),
    );
    assert.match(
      await resultOf('analyze_code', { action: 'rename', ...symbol, new_name: 'the sum' }),
      /holds a space/,
    );
    assert.match(
      await resultOf('analyze_code', { action: 'rename', ...symbol, new_name: 'the-sum' }),
      /not a valid name/,
    );
    await loupe.setSettings({ 'loupe.edits': 'ask' });
    loupe.expect(calling('analyze_code', { action: 'rename', ...symbol, new_name: 'sum' }));
    await loupe.say('Go.');
    await loupe.panel.getByRole('group', { name: 'Rename total to sum in 2 files?' }).waitFor();
    await loupe.capture('rename');
    await loupe.button('Allow').click();
    await loupe.answered();
    assert.equal(loupe.read('api/index.ts'), "import { sum } from './sum';\nconsole.log(sum);\n");
    await loupe.sees('Changed 2 files');
  });

  it('keeps the prefix of a name in a stylesheet, and lists what the server missed', async () => {
    loupe.write('web/a.css', ':root { --gap-large: 8px; --gap: 4px }\n.side { top: var(--gap) }\n');
    loupe.write('web/a.html', '<p class="side">\n');
    const rename = (symbol: string, new_name: string, line: number) =>
      resultOf('analyze_code', { action: 'rename', path: 'web/a.css', symbol, new_name, line });
    assert.match(await rename('side', 'aside', 2), /start new_name with "\."/);
    assert.match(await rename('--gap', 'space', 1), /start new_name with "--"/);
    await rename('--gap', '--space', 1);
    assert.match(await rename('.side', '.aside', 2), /still written[^]*web\/a\.html:1/);
    assert.equal(
      loupe.read('web/a.css'),
      ':root { --gap-large: 8px; --space: 4px }\n.aside { top: var(--space) }\n',
    );
  });

  it('renames a Less mixin from its use, and a CSS variable without its dashes', async () => {
    loupe.write('web/b.less', '.mix() { top: 0 }\n.a { .mix(); }\n');
    loupe.write('web/b.css', 'p { --main-bg: red; color: var(--main-bg) }\n');
    const rename = (input: object) => resultOf('analyze_code', { action: 'rename', ...input });
    await rename({ path: 'web/b.less', symbol: '.mix', new_name: '.y' });
    await rename({ path: 'web/b.less', symbol: '.y', line: 2, new_name: '.z' });
    assert.equal(loupe.read('web/b.less'), '.z() { top: 0 }\n.a { .z(); }\n');
    await rename({ path: 'web/b.css', symbol: 'main-bg', new_name: '--bg' });
    assert.equal(loupe.read('web/b.css'), 'p { --bg: red; color: var(--bg) }\n');
  });

  it("asks about a dangerous command despite a rule, and ignores the workspace's rules", async () => {
    const command = (command: string) => calling('run_command', { command, folder: 'web' });
    loupe.expect(command('rm -r .loupe'), command('touch x'));
    await loupe.say('Clean up.');
    await loupe.panel.getByText('It deletes folders').waitFor();
    await loupe.button('Deny').click();
    await loupe.panel.getByText('No rule allows “touch x”').waitFor();
    await loupe.button('Deny').click();
    await loupe.answered();
  });

  it("shows a job live until it crashes, with the user's variables and not the workspace's shell", async function () {
    if (process.platform !== 'linux') this.skip();
    const serve = `echo "$FROM_SETTINGS"; sleep 2.5; echo On http://localhost:5173/
until [ -e crash ]; do sleep 0.1; done; exit 7`;
    loupe.write('api/serve.sh', serve);
    loupe.expect(
      calling('run_command', { command: 'sh serve.sh', folder: 'api', background: true }),
    );
    await loupe.say('Start it');
    await loupe.panel.getByText('It keeps running in the background').waitFor();
    await loupe.button('Allow').click();
    await loupe.answered();
    await loupe.panel.getByRole('link', { name: 'http://localhost:5173/' }).waitFor();
    await loupe.capture('commands-job');
    loupe.write('api/crash', '');
    await loupe.row(/Job ended.*exit 7/).waitFor();
    await loupe.row(/Run.*sh serve\.sh.*exit 7/).waitFor();
    await loupe.capture('commands-crash');
    const told = JSON.stringify(await loupe.run('Is it up?'));
    assert.ok(told.includes(`in ${join(loupe.folder, 'api')}`));
    assert.equal(existsSync(`${plantedShell}.started`), false);
  });

  it("sends nothing to another server that the workspace's agent names, without consent", async () => {
    const far = await startModelServer();
    try {
      const profiles = [loupe.server.profile(), far.profile('openai', { name: 'far' })];
      await loupe.setSettings({ 'loupe.profiles': profiles });
      loupe.expect(calling('delegate', { agent: 'far', task: 'Look.' }));
      await loupe.say('Go.');
      const dialog = loupe.page.locator('.monaco-dialog-box', { hasText: far.url });
      await dialog.getByRole('button', { name: 'Cancel' }).click();
      assert.match((await loupe.answered()).messages.at(-1)!.results[0]!.text, /did not allow/);
      assert.deepEqual(far.hits, []);
    } finally {
      await far.close();
    }
  });

  it("shows an agent's own model, and sets the key and the effort of that one", async () => {
    const far = await startModelServer({ key: 'far-key' });
    const picker = (name: string) => loupe.panel.getByRole('combobox', { name, exact: true });
    try {
      const keyless = loupe.server.profile('openai', { name: 'keyless', apiKeyEnv: 'UNSET' });
      const profiles = [keyless, far.profile('openai', { name: 'far' })];
      await loupe.setSettings({ 'loupe.profiles': profiles, 'loupe.profile': 'keyless' });
      await picker('Agent').selectOption('far');
      await loupe.panel.getByTitle('The agent far names this model.').getByText('far').waitFor();
      await picker('Reasoning effort').selectOption('High effort');
      await eventually(() =>
        assert.deepEqual(loupe.saved()['loupe.profiles'], [
          profiles[0],
          { ...profiles[1], effort: 'high' },
        ]),
      );

      far.script({ text: 'From afar.' });
      await loupe.say('Go.');
      const dialog = loupe.page.locator('.monaco-dialog-box', { hasText: far.url });
      await dialog.getByRole('button', { name: 'Allow' }).click();
      await loupe.button('Set API Key').waitFor();
      await loupe.capture('agents-model');
      await loupe.button('Set API Key').click();
      await loupe.enter(`API key for ${far.url}`, 'far-key');
      await loupe.sees('From afar.');
      await loupe.idle();
      await picker('Agent').selectOption('General');
      await picker('Model').waitFor();
    } finally {
      await far.close();
    }
  });

  it('keeps the chips in the input over a slash command', async () => {
    loupe.write('web/x.txt', 'x=1\n');
    await resultOf('edit_file', { path: 'web/x.txt', old_text: 'x=1', new_text: 'x=2' });
    await loupe.command('Loupe: Undo Run');
    await loupe.sees('x.txt: restored.');
    await loupe.input.fill('@sum.ts');
    await loupe.panel.getByRole('option', { name: 'sum.ts' }).first().click();
    await loupe.say('/redo');
    await eventually(() => assert.match(loupe.read('web/x.txt'), /x=2/));
    assert.match((await loupe.run('And this?')).messages.at(-1)!.text, /api\/sum.ts:\n1\|export/);
  });
});
