import assert from 'node:assert/strict';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import manifest from '../../package.json';
import { ROOT } from '../../scripts/programs';
import { calling, eventually, useSession } from '../support/session';

const EVERYTHING = {
  command: process.execPath,
  args: [join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js'), 'stdio'],
};

describe('Extending the packaged extension', () => {
  const loupe = useSession({
    extensions: [join(ROOT, 'examples/word-count')],
    files: {
      '.env': 'TOKEN=hush\n',
      'AGENTS.md': 'Prices are in euros.\n',
      'menu.txt': 'Green tea costs three euros, and black tea costs two.\n',
      '.loupe/agents/critic.md':
        '---\nname: critic\ndescription: Finds fault.\ntools: [read_file]\n---\nBe harsh.\n',
      '.loupe/agents/broken.md': '---\nname: broken\ndescription: [oops\n---\n',
      '.loupe/skills/release/SKILL.md':
        '---\nname: release\ndescription: Cuts a release.\n---\nTag it with a v.\n',
    },
  });
  const resultOf = async (...run: Parameters<typeof loupe.run>) =>
    (await loupe.run(...run)).messages.at(-1)!.results[0]!.text;
  const chooseAgent = (label: string) =>
    loupe.panel.getByRole('combobox', { name: 'Agent' }).selectOption(label);

  it('reports a bad agent file by line, and runs the good one when it is picked', async () => {
    await loupe.panel.getByText(/broken\.md:\d/).waitFor();
    await chooseAgent('critic');
    const { system, tools } = await loupe.run('Judge the menu');
    assert.match(system, /Be harsh\.[^]*Prices are in euros/);
    assert.deepEqual(tools, ['read_file']);
  });

  it('routes a task with Auto, and says where to', async () => {
    await chooseAgent('Auto');
    const { system } = await loupe.run('挑挑毛病', { text: 'critic' });
    assert.match(system, /Be harsh/);
    await loupe.sees('Auto chose critic');
  });

  it('nests the rows of a subagent, also after a reload', async () => {
    const result = await resultOf(
      'What is dearest?',
      calling('delegate', { agent: 'file_reader', task: 'Find the prices.' }),
      calling('read_file', { path: 'menu.txt' }),
      { text: 'Green is three.' },
    );
    assert.equal(result, 'Green is three.');
    await loupe.reload();
    await loupe.row(/File reader\s*Find the prices/).click();
    await loupe.row(/Read\s*menu.txt/).waitFor();
    await loupe.sees('Green is three.');
    await loupe.capture('subagents');
  });

  it('lists commands, agents and skills after a slash, and loads a skill on demand', async () => {
    await loupe.input.fill('/');
    for (const name of ['/compact', '/critic', '/release']) {
      await loupe.panel.getByRole('option', { name }).waitFor();
    }
    await loupe.capture('slash');
    const { system, messages } = await loupe.run('/release now');
    assert.match(system, /Cuts a release/);
    assert.doesNotMatch(system, /Tag it/);
    assert.match(messages.at(-1)!.text, /Tag it with a v/);
    await loupe.say('/new');
    await loupe.panel.locator('.welcome').waitFor();
  });

  it('remembers a note that the user can edit, and recalls past conversations', async () => {
    const { page } = loupe;
    await loupe.run('Which tea is cheapest?');
    await loupe.newChat();
    await loupe.run('Note this', calling('remember', { note: 'The shop shuts on Monday' }));
    await loupe.row('The shop shuts on Monday').click();
    await loupe.button('Edit Notes').click();
    await page.locator('.view-line', { hasText: 'shuts on Monday' }).click();
    await page.keyboard.press('End');
    await page.keyboard.insertText(' and Friday');
    await page.locator('.tab.dirty').waitFor();
    await page.keyboard.press('ControlOrMeta+S');
    await page.locator('.tab.dirty').waitFor({ state: 'detached' });

    await loupe.newChat();
    const found = await resultOf('Think back', calling('recall', { query: 'cheapest' }));
    assert.match(found, /Which tea is cheapest\?/);
    assert.match(loupe.server.requests.at(-1)!.system, /shuts on Monday and Friday/);
  });

  it('uses a real MCP server after asking, and warns of a dead one', async () => {
    const dead = { command: process.execPath, args: ['-e', 'process.exit(3)'] };
    await loupe.setSettings({ 'loupe.mcpServers': { demo: EVERYTHING, dead } });
    // A run waits only so long for a server.
    await eventually(async () =>
      assert.ok((await loupe.run('Hi')).tools.includes('mcp_demo_echo')),
    );
    await loupe.panel.getByText('MCP server “dead” is not available').waitFor();
    loupe.expect(calling('mcp_demo_echo', { message: 'marco' }));
    await loupe.say('Echo');
    await loupe.button('Allow').waitFor();
    await loupe.capture('mcp');
    await loupe.button('Allow').click();
    assert.match((await loupe.answered()).messages.at(-1)!.results[0]!.text, /Echo: marco/);
  });

  it("starts a workspace's MCP server only with consent to that configuration", async () => {
    const dialog = loupe.page.locator('.monaco-dialog-box', { hasText: 'server-everything' });
    const configure = (env: object) =>
      loupe.write('.vscode/mcp.json', JSON.stringify({ servers: { own: { ...EVERYTHING, env } } }));
    const offered = ({ tools }: { tools: string[] }) => tools.includes('mcp_own_echo');
    configure({});
    loupe.expect();
    await loupe.say('Hi');
    await dialog.getByRole('button', { name: 'Allow' }).click();
    await loupe.answered();
    await eventually(async () => assert.ok(offered(await loupe.run('Again'))));

    configure({ MODE: 'other' });
    loupe.expect();
    await loupe.say('And now?');
    await dialog.getByRole('button', { name: 'Cancel' }).click();
    assert.ok(!offered(await loupe.answered()));
  });

  it('offers only the listed tools, and withholds secret files', async () => {
    await loupe.setSettings({ 'loupe.tools': ['read_file'] });
    const result = await resultOf('Any secrets?', calling('read_file', { path: '.env' }));
    assert.match(result, /loupe\.secretFiles/);
    assert.deepEqual(loupe.server.requests.at(-1)!.tools, ['read_file']);
  });

  it('takes a file that is dropped with Shift held', async () => {
    const { mouse, keyboard } = loupe.page;
    await loupe.openFile('menu.txt');
    const { x, y } = (await loupe.input.boundingBox())!;
    await loupe.page.locator('.tab', { hasText: 'menu.txt' }).hover();
    await mouse.down();
    await mouse.move(600, 400, { steps: 5 });
    await keyboard.down('Shift');
    await mouse.move(x + 40, y + 10, { steps: 10 });
    await mouse.up();
    await keyboard.up('Shift');
    await loupe.button('Remove menu.txt').click();
  });

  it("runs the example extension's tool and command", async () => {
    await loupe.openFile('menu.txt');
    loupe.server.script(calling('word_count', { text: 'Green 3, black 2.' }), {
      text: 'Green 3, black 2.',
    });
    await loupe.command('Word Count: Shorten Selection by Half');
    await loupe.editorShows('Green 3, black 2.');
    assert.equal(loupe.server.requests[1]!.messages.at(-1)!.results[0]!.text, '4 words');
  });

  it("compacts with the example extension's memory", async () => {
    await loupe.setSettings({ 'loupe.context.strategy': 'brief-and-latest' });
    for (const draft of ['one ', 'two ', 'three ']) {
      const step = calling('word_count', { text: draft.repeat(1000) });
      await loupe.run(`Draft ${draft}`, step);
    }
    await loupe.say('/compact');
    await loupe.row('Compacted').click();
    await loupe.sees('Strategy: brief-and-latest');
    await loupe.idle();
    assert.doesNotMatch(JSON.stringify((await loupe.run('Next')).messages), /one one/);
  });

  it('has a walkthrough with its pictures', async () => {
    await loupe.command('Welcome: Open Walkthrough');
    await loupe.pick('Get Started with Loupe');
    // A narrow editor hides the picture, and loads it all the same.
    const picture = loupe.page.getByAltText('Choose a model');
    await eventually(async () =>
      assert.ok(
        await picture.evaluate((it) => 'naturalWidth' in it && it.naturalWidth),
        'It did not load.',
      ),
    );
  });

  it('takes no key that the editor uses', async () => {
    await loupe.command('Preferences: Open Default Keyboard Shortcuts (JSON)');
    await loupe.editorShows('"command"');
    const all: { key: string; command: string }[] = parse(await loupe.editorText());
    for (const { command } of manifest.contributes.keybindings) {
      const { key } = all.find((binding) => binding.command === command)!;
      const sharing = all.filter((binding) => binding.key === key);
      assert.deepEqual(
        sharing.map((binding) => binding.command),
        [command],
      );
    }
  });
});
