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
      'AGENTS.md': 'Prices are in euros.\n',
      'menu.txt': 'Green tea costs three euros, and black tea costs two.\n',
      '.loupe/agents/critic.md':
        '---\nname: critic\ndescription: Finds fault.\ntools: [read_file]\n---\nBe harsh.\n',
      '.loupe/agents/broken.md': '---\nname: broken\ndescription: [oops\n---\n',
      '.loupe/skills/release/SKILL.md':
        '---\nname: release\ndescription: Cuts a release.\n---\nTag it with a v.\n',
    },
  });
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

  it('opens the notes from the row of a note', async () => {
    await loupe.run('Note this', calling('remember', { note: 'The shop shuts on Monday' }));
    await loupe.row('The shop shuts on Monday').click();
    await loupe.button('Edit Notes').click();
    await loupe.editorShows('shuts on Monday');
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
