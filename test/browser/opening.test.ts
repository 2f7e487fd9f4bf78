import assert from 'node:assert/strict';
import { useSession } from '../support/session';

describe("The panel's page in the packaged extension", () => {
  const loupe = useSession({ files: { 'cart.txt': 'total\n' } });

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
    await loupe.reload();
    await loupe.sees(markup);
    assert.equal(await loupe.panel.locator('#loose').count(), 0);

    loupe.server.script({ text: `${'A long reply. '.repeat(8000)}**The end.**` });
    await loupe.say('Say more');
    const end = loupe.transcript.locator('strong', { hasText: 'The end.' });
    await end.waitFor();
    await loupe.idle();
    await loupe.reload();
    await end.waitFor();
  });
});
