import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FAN_OUT_FILES } from '../../src/agents/analysis';
import type { Profile } from '../../src/providers/profile';
import { FORMATS, MODEL, startModelServer } from '../support/model-server';
import { calling, eventually, focused, gate, useSession } from '../support/session';

const KEY = 'sk-right-0123456789';
const CART = `export function total(prices: number[]): number {
  return prices.reduce((sum, price) => sum + price, 0);
}
`;
const REPORT = `## Purpose

A shop. **Totals** are summed in \`src/cart.ts:2\`, and tax in src/tax.ts:9.

| File | Role |
| --- | --- |
| src/index.ts:1 | Entry point |

\`\`\`ts
const due = total([1, 2]);
\`\`\`
`;

describe('From nothing to an answer, by each way in', () => {
  const loupe = useSession({
    chat: false,
    server: { key: KEY },
    files: {
      'package.json': '{ "name": "shop", "main": "src/index.ts" }\n',
      'README.md': '# Shop\n',
      'src/index.ts': "export { total } from './cart';\n",
      'src/cart.ts': CART,
    },
  });
  let profiles = 0;
  const useProfile = async (more: Partial<Profile>) => {
    const name = `profile ${++profiles}`;
    const profile = loupe.server.profile('openai-compatible', { ...more, name });
    await loupe.setSettings({ 'loupe.profiles': [profile], 'loupe.profile': name });
    await loupe.panel.getByRole('option', { name }).waitFor({ state: 'attached' });
  };

  const scriptAnalysis = () =>
    loupe.server.script(
      { thinking: 'The cart matters most.', ...calling('read_file', { path: 'src/cart.ts' }) },
      { text: REPORT },
    );
  const analysed = async () => {
    await loupe.transcript.getByRole('heading', { name: 'Purpose' }).waitFor();
    await loupe.idle();
  };

  it('stores nothing until used, draws the map with no model, and goes through Select Model to an analysis', async () => {
    await loupe.needsNewEditor();
    await loupe.setSettings({ 'loupe.profiles': undefined, 'loupe.profile': undefined });
    await loupe.openFile('src/index.ts');
    const logs = join(loupe.userDataDir, 'logs');
    const activations = () =>
      readdirSync(logs, { recursive: true, encoding: 'utf8' })
        .filter((name) => name.endsWith('remoteexthost.log'))
        .map((name) => readFileSync(join(logs, name), 'utf8'))
        .join();
    await eventually(() => assert.match(activations(), /_doActivateExtension loupe\.loupe/));
    assert.equal(existsSync(join(loupe.userDataDir, 'User/globalStorage/loupe.loupe')), false);
    await loupe.newChat();
    await loupe.capture('empty');

    await loupe.command('View: Show Explorer');
    const folder = loupe.page.getByRole('treeitem', { name: 'src', exact: true });
    await loupe.contextMenu(folder, 'Analyze This Folder');
    const map = loupe.panel.getByRole('group', { name: 'Map of src' });
    await map.getByText('TypeScript').waitFor();
    await loupe.button('Select Model').waitFor();
    assert.deepEqual(loupe.server.hits, []);
    await loupe.capture('error');

    const { server } = loupe;
    scriptAnalysis();
    await loupe.button('Select Model').click();
    await loupe.quickInput.getByPlaceholder('Choose a model, or where').fill('Other OpenAI-comp');
    await loupe.pick('Other OpenAI-compatible server');
    await loupe.enter('The address of the server', server.url);
    await loupe.enter('API key for', KEY);
    await loupe.pick(MODEL);
    await analysed();

    const [first, second] = server.requests;
    assert.match(first!.messages[0]!.text, /cart\.ts/);
    assert.deepEqual(
      first!.tools.filter((name) => /edit|write|move|delete|remember/.test(name)),
      [],
    );
    assert.match(second!.messages.at(-1)!.results[0]!.text, /prices\.reduce/);
    assert.equal(loupe.saved()['loupe.profile'], MODEL);
    assert.ok(!JSON.stringify(loupe.saved()).includes(KEY));
    await loupe.capture('map');
  });

  describe('with a stored key', () => {
    let keyedServer: unknown;
    beforeEach(async () => {
      // Once for each editor, since the key outlasts a test.
      if (keyedServer === loupe.server) return;
      keyedServer = loupe.server;
      await loupe.openChat();
      await loupe.command('Loupe: Set API Key');
      await loupe.enter('API key for', KEY);
      await loupe.quickInput.waitFor({ state: 'hidden' });
    });
    const analyse = async () => {
      scriptAnalysis();
      await loupe.command('Loupe: Analyze This Folder');
      await loupe.pick(loupe.folder);
      await analysed();
    };
    /** Leaves cart.ts unsaved, with the cursor after an error. */
    const typeError = async () => {
      const squiggle = loupe.page.locator('.squiggly-error').first();
      await loupe.openFile('src/cart.ts');
      // The tab is active before its editor takes keys.
      await loupe.page.locator('.monaco-editor.focused', { hasText: 'prices.reduce' }).waitFor();
      await squiggle.waitFor({ state: 'detached' });
      await loupe.page.keyboard.press('ControlOrMeta+End');
      await loupe.page.keyboard.insertText('const tax: number = true;');
      await squiggle.waitFor({ timeout: 90_000 });
    };
    const stopMidReply = async () => {
      loupe.server.script({ thinking: 'Where to start?', text: REPORT, hang: true });
      await loupe.say('Explain the shop.');
      await loupe.sees('const due');
      await loupe.capture('streaming');
      await loupe.button('Stop').click();
      await loupe.server.requests[0]!.closed;
      await loupe.sees('Stopped.');
    };

    it('shows Markdown, folded thinking and tool rows, and checks each citation', async () => {
      await analyse();
      const { transcript } = loupe;
      await transcript.getByRole('table').waitFor();
      await transcript.locator('.hljs-keyword', { hasText: 'const' }).waitFor();
      await transcript.locator('[data-missing]', { hasText: 'src/tax.ts:9' }).waitFor();
      assert.equal(await transcript.getByText('The cart matters most.').count(), 0);
      await loupe.row('Thinking').click();
      await loupe.sees('The cart matters most.');
      await loupe.row(/Read\s*src\/cart.ts/).click();
      await loupe.sees('prices.reduce');
      await transcript.getByRole('link', { name: 'src/cart.ts:2' }).click();
      await loupe.editorShows('prices.reduce');
      await loupe.page.getByText('Ln 2, Col 1').waitFor();
    });

    it('copies and inserts code, and saves the analysis', async () => {
      await analyse();
      await loupe.openFile('src/cart.ts');
      const { page } = loupe;
      await loupe.button('Copy').first().click();
      await eventually(async () =>
        assert.equal(await loupe.clipboard(), 'const due = total([1, 2]);'),
      );
      await loupe.button('Insert at Cursor').click();
      await loupe.editorShows('const due');
      await loupe.command('File: Revert File');
      await loupe.button('Save as Markdown').click();
      await loupe.saveAs('report.md');
      await page.locator('.tab.active', { hasText: 'report.md' }).waitFor();
      assert.equal(loupe.read('report.md'), REPORT);
    });

    it('shows a step as it was sent, without the key, and logs the run', async () => {
      await analyse();
      await loupe.command('Loupe: Inspect Request');
      await loupe.pick('Step 2');
      await loupe.editorShows('tool read_file');
      const text = await loupe.editorText();
      assert.equal(JSON.parse(text).request.model, MODEL);
      assert.ok(!text.includes(KEY));
      await loupe.command('Output: Show Output Channels');
      await loupe.pick('Loupe');
      await loupe.page.locator('.part.panel .view-line', { hasText: 'end: done' }).last().waitFor();
    });

    it('attaches an unsaved selection with its problems, to the draft, from a closed panel', async () => {
      const { page, input } = loupe;
      await input.fill('Why');
      await loupe.command('View: Show Explorer');
      await typeError();
      await page.keyboard.press('Shift+Home');
      await page.keyboard.press('ControlOrMeta+K');
      await page.keyboard.press('a');
      await loupe.button('Remove cart.ts:4').waitFor();
      await focused(input);
      await page.keyboard.type(' not?');
      assert.equal(await input.inputValue(), 'Why not?');
      assert.deepEqual(loupe.server.requests, []);

      loupe.expect();
      await page.keyboard.press('Enter');
      const { messages } = await loupe.answered();
      assert.match(messages[0]!.text, /const tax: number = true;[^]*not assignable[^]*Why not\?/);
    });

    it('offers Fix with Loupe as a quick fix and in the editor menu', async () => {
      await typeError();
      const { page } = loupe;
      const line = page.locator('.view-line', { hasText: 'const tax' });
      loupe.expect();
      await line.getByText('tax').click();
      await page.keyboard.press('ControlOrMeta+.');
      const action = page.locator('.action-widget .monaco-list-row', { hasText: 'Fix with Loupe' });
      await action.waitFor();
      // The list is shielded until the mouse has moved.
      await page.mouse.move(0, 400);
      await action.click();
      assert.match((await loupe.answered()).messages.at(-1)!.text, /not assignable[^]*Fix the/);

      loupe.expect();
      await loupe.contextMenu(line.getByText('tax'), 'Fix with Loupe');
      assert.match((await loupe.answered()).messages.at(-1)!.text, /not assignable[^]*Fix the/);
    });

    it('leaves an agent that cannot edit to make a fix', async () => {
      await typeError();
      await loupe.run('/code_analyzer Explain');
      loupe.expect();
      await loupe.contextMenu(
        loupe.page.locator('.view-line', { hasText: 'const tax' }).getByText('tax'),
        'Fix with Loupe',
      );
      assert.ok((await loupe.answered()).tools.includes('edit_file'));
    });

    it('edits an unsaved file in its buffer, and tells the model what the edit broke', async () => {
      await typeError();
      const change = { path: 'src/cart.ts', old_text: 'sum + price', new_text: 'sum + cost' };
      loupe.expect(calling('edit_file', change));
      await loupe.say('Go ahead.');
      await loupe.button('Allow').click();
      const { text } = (await loupe.answered()).messages.at(-1)!.results[0]!;
      assert.match(text, /Cannot find name 'cost'/);
      assert.doesNotMatch(text, /not assignable/);
      await loupe.editorShows('sum + cost');
      assert.equal(loupe.read('src/cart.ts'), CART);
    });

    it('mentions files with spaces and CJK, folders, symbols and problems', async () => {
      await typeError();
      const { input, panel } = loupe;
      loupe.write('docs/价格 表.md', 'Tea costs 3.\n');
      const mention = (typed: string, detail: string | RegExp) =>
        eventually(async () => {
          await input.fill('');
          await input.fill(`@${typed}`);
          await panel.getByRole('option', { name: detail }).first().click({ timeout: 2000 });
        });
      await mention('价格 表', 'docs/价格 表.md');
      await mention('src', /^src\s*src$/);
      await mention('total', 'src/cart.ts:1');
      await mention('prob', 'Problems');
      const { text } = (await loupe.run('Look.')).messages[0]!;
      assert.match(text, /Tea costs 3[^]*index\.ts[^]*prices\.reduce[^]*not assignable/);
    });

    it('adds a file from the Explorer', async () => {
      await loupe.command('View: Show Explorer');
      await loupe.contextMenu(
        loupe.page.getByRole('treeitem', { name: 'README.md' }),
        'Add to Loupe',
      );
      await loupe.button('Remove README.md').waitFor();
      assert.match((await loupe.run('And this.')).messages.at(-1)!.text, /# Shop/);
    });

    it('sends a pasted image, and keeps it when the model cannot see', async () => {
      const png = (await loupe.page.screenshot()).toString('base64');
      await loupe.page.evaluate(`navigator.clipboard.write([new ClipboardItem({
      'image/png': new Blob([Uint8Array.from(atob('${png}'), (c) => c.charCodeAt(0))], { type: 'image/png' }),
    })])`);
      await loupe.input.press('ControlOrMeta+V');
      await loupe.panel.locator('.chip img').waitFor();
      await useProfile({ vision: false });
      await loupe.button('Send').click();
      await loupe.panel.getByRole('alert').getByText('images').waitFor();
      await useProfile({});
      assert.equal((await loupe.run('See this?')).messages.at(-1)!.images, 1);
    });

    it('streams until Stop, and offers Continue at the step limit', async () => {
      await stopMidReply();

      await loupe.setSettings({
        'loupe.maxSteps': 1,
        'loupe.systemPrompt': 'Speak like a grocer.',
      });
      loupe.expect(calling('search', { pattern: 'reduce' }));
      await loupe.say('Find the sum.');
      await loupe.sees('Paused at the step limit.');
      await loupe.setSettings({ 'loupe.maxSteps': undefined });
      await loupe.button('Continue').click();
      const { messages, body } = await loupe.answered();
      assert.match(messages.at(-1)!.results[0]!.text, /cart\.ts/);
      assert.match(JSON.stringify(body), /Speak like a grocer/);
    });

    it('switches wire format in the middle of a conversation', async () => {
      await stopMidReply();
      await loupe.setSettings({
        'loupe.profiles': FORMATS.map((format) => loupe.server.profile(format)),
        'loupe.profile': 'openai-compatible',
      });
      for (const format of FORMATS) {
        const picker = loupe.panel.getByRole('combobox', { name: 'Model' });
        await picker.selectOption(format);
        await eventually(async () => assert.equal(await picker.inputValue(), format));
        const step = { thinking: 'Look first.', ...calling('list_directory', { path: '.' }) };
        const request = await loupe.run(`Now in ${format}.`, step);
        assert.equal(request.format, format);
        assert.match(request.messages[0]!.text, /Explain the shop/);
      }
    });

    it('cures a wrong key and an unknown model by their buttons, and keeps the question', async () => {
      await loupe.command('Loupe: Set API Key');
      await loupe.enter('API key for', 'sk-wrong');
      await useProfile({ model: 'no-such-model' });
      loupe.expect();
      await loupe.say('Still there?');
      await loupe.sees('did not accept the API key');
      await loupe.button('Set API Key').click();
      await loupe.enter('API key for', KEY);
      await loupe.sees('"no-such-model" was not found');
      await loupe.button('Select Model').waitFor();
      await useProfile({});
      await loupe.button('Retry').click();
      const { messages } = await loupe.answered();
      assert.deepEqual(
        messages.map(({ text }) => text),
        ['Still there?'],
      );
    });

    it('names a dead server, and retries once it is replaced', async () => {
      const dead = await startModelServer();
      await dead.close();
      await useProfile({ baseUrl: `${dead.url}/v1` });
      loupe.expect();
      await loupe.say('Anyone home?');
      await loupe.button('Check Connection').waitFor({ timeout: 90_000 });
      await loupe.sees('Cannot reach');
      await useProfile({});
      await loupe.button('Retry').click();
      assert.equal((await loupe.answered()).messages.at(-1)!.text, 'Anyone home?');
    });

    it('counts down to a retry until Stop', async () => {
      loupe.server.script({ fault: { status: 429, headers: { 'retry-after': '55' } } });
      await loupe.say('Busy?');
      await loupe.sees(/Retry 1 in \d+s/);
      await loupe.button('Stop').click();
      await loupe.sees('Stopped.');
      assert.equal(loupe.server.requests.length, 1);
    });

    it('checks the connection', async () => {
      loupe.server.script(
        { text: 'One two three four five six seven eight nine ten.' },
        calling('get_code', { door: 'front' }),
        { text: 'The code is 7319.' },
        { text: 'OK.' },
      );
      await loupe.command('Loupe: Check Connection');
      const dialog = loupe.page.locator('.monaco-dialog-box');
      await dialog.getByText('The model works.').waitFor();
      assert.match(await dialog.innerText(), /✓ API key[^]*✓ Streaming[^]*✓ Tool calls/);
      await loupe.page.keyboard.press('Escape');
    });

    it('shares a large folder among analysers that work side by side', async () => {
      const { server } = loupe;
      for (let n = 0; n <= FAN_OUT_FILES; n++) loupe.write(`part${n % 3}/${n}.py`, `n = ${n}\n`);
      const together = gate();
      server.respond(({ messages }) => {
        if (!messages[0]!.text.startsWith('Analyse')) return { text: 'Merged.' };
        if (messages.length === 1) return calling('read_file', { path: 'part0/0.py' });
        return { text: 'It holds numbers.', gate: together.opened };
      });
      await loupe.command('Loupe: Analyze This Folder');
      await loupe.pick(loupe.folder);
      const reading = loupe.transcript.locator('summary', { hasText: /Code analyzer\s*Read/ });
      await reading.nth(1).waitFor();
      await loupe.capture('analysers');
      together.open();
      await loupe.sees('Merged.');
      assert.match(server.requests.at(-1)!.messages.at(-1)!.text, /<report>\nIt holds numbers/);
    });

    it('answers in a window without a folder, with the stored key', async () => {
      loupe.spoilsEditor();
      await loupe.page.goto(new URL('/?ew=true', loupe.page.url()).href);
      await loupe.page.getByRole('tab', { name: 'Loupe' }).click();
      await loupe.panel.locator('.welcome').waitFor();
      const { messages } = await loupe.run('Hello', calling('list_directory', { path: '.' }));
      assert.match(messages.at(-1)!.results[0]!.text, /folder/);
    });
  });
});
