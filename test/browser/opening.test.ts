import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createJimp } from '@jimp/core';
import png from '@jimp/js-png';
import { measureImage } from '../../src/files/image/image';
import { calling, useSession } from '../support/session';

describe('The packaged extension when it is first used', () => {
  // Only the first test needs trust, which it grants. The others pass with or without it.
  const loupe = useSession({ trust: false, files: { 'cart.txt': 'total\n' } });

  it('only reads until the workspace is trusted', async () => {
    await loupe.needsNewEditor();
    const edit = calling('edit_file', { path: 'cart.txt', old_text: 'total', new_text: 'sum' });
    const notice = loupe.panel.getByText('This workspace is not trusted');
    await notice.waitFor();
    const { tools, messages } = await loupe.run('Fix it', edit);
    assert.doesNotMatch(tools.join(), /edit|write|move|delete|run/);
    assert.match(messages.at(-1)!.results[0]!.text, /edit_file/);
    assert.equal(loupe.read('cart.txt'), 'total\n');
    await loupe.command('Workspaces: Manage Workspace Trust');
    await loupe.page
      .getByRole('button', { name: /^Trust\b/ })
      .first()
      .click();
    await notice.waitFor({ state: 'detached' });

    loupe.expect(edit);
    await loupe.command('View: Close All Editors');
    await loupe.newChat();
    await loupe.say('Fix it now');
    await loupe.button('Allow').click();
    await loupe.answered();
    assert.equal(loupe.read('cart.txt'), 'sum\n');
  });

  it('runs no script that it did not come with', async () => {
    const ran = await loupe.input.evaluate(({ ownerDocument: page }) => {
      page.head.appendChild(page.createElement('script')).text = 'self.intruder = {}';
      return 'intruder' in self;
    });
    assert.equal(ran, false);
  });

  it('formats the first reply, and again after it was hidden', async () => {
    loupe.server.script({ text: 'In **bold**:\n\n```js\nconst a = 1;\n```' });
    await loupe.say('Show me');
    const isFormatted = async () => {
      await loupe.transcript.locator('strong', { hasText: 'bold' }).waitFor();
      await loupe.transcript.locator('.hljs-keyword', { hasText: 'const' }).waitFor();
    };
    await isFormatted();
    await loupe.input.evaluate((it) => it.setAttribute('data-old', ''));
    await loupe.page.getByRole('tab', { name: 'Explorer' }).click();
    await loupe.page.getByRole('tab', { name: 'Loupe' }).click();
    await loupe.panel.locator('textarea:not([data-old])').waitFor();
    await isFormatted();
  });

  it('comes back from a reload with markup as text, and with a long reply', async () => {
    const markup = '"></div><b id="loose">&amp; <!-- </script> $& 你好';
    await loupe.run(markup);
    loupe.server.script({ text: `${'A long reply. '.repeat(8000)}**The end.**` });
    await loupe.say('Say more');
    const end = loupe.transcript.locator('strong', { hasText: 'The end.' });
    await end.waitFor();
    await loupe.idle();
    await loupe.reload();
    await end.waitFor();
    await loupe.sees(markup);
    assert.equal(await loupe.panel.locator('#loose').count(), 0);
  });

  describe('loads the code with which it', () => {
    for (const format of ['anthropic', 'openai'] as const) {
      it(`calls a tool over the ${format} wire format`, async () => {
        const profile = loupe.server.profile(format);
        await loupe.setSettings({ 'loupe.profiles': [profile], 'loupe.profile': profile.name });
        const { messages } = await loupe.run(
          'Read the wheelbarrow cart',
          calling('read_file', { path: 'cart.txt' }),
        );
        assert.match(messages.at(-1)!.results[0]!.text, /total/);
        assert.match(
          loupe.server.hits.at(-1)!.url!,
          format === 'openai' ? /responses/ : /messages/,
        );
      });
    }

    it('recalls an earlier conversation', async () => {
      await loupe.run('Mend the wheelbarrow cart');
      await loupe.newChat();
      const { messages } = await loupe.run('Recall', calling('recall', { query: 'wheelbarrow' }));
      assert.match(messages.at(-1)!.results[0]!.text, /wheelbarrow cart/);
    });

    it('sends an image that it reads, scaled down', async () => {
      const Jimp = createJimp({ formats: [png] });
      const shot = new Jimp({ width: 3136, height: 400, color: 0x3366ccff });
      writeFileSync(join(loupe.folder, 'shot.png'), await shot.getBuffer('image/png'));
      const { messages } = await loupe.run('Look', calling('read_file', { path: 'shot.png' }));
      const [image] = messages.flatMap(({ imageData }) => imageData ?? []);
      const { width, height } = measureImage(Buffer.from(image.base64, 'base64'))!;
      assert.deepEqual([width, height], [1568, 200]);
    });
  });
});
