import assert from 'node:assert/strict';
import { join } from 'node:path';
import { eventually, focused, useSession } from '../support/session';

const PARTS = ['api', 'auth', 'db', 'mail', 'pay'];
const FILES = {
  'package.json': '{ "name": "shop", "main": "src/main.ts" }\n',
  'src/main.ts': PARTS.map((part) => `import './${part}/a';\nimport './${part}/b';\n`).join(''),
  ...Object.fromEntries(
    PARTS.flatMap((part) => [
      [`src/${part}/a.ts`, `import './b';\nexport function ${part}Start() {}\n`],
      [`src/${part}/b.ts`, 'export const b = 1;\n'],
    ]),
  ),
  'src/db/b.ts':
    "import '../pay/b';\n\nexport function save() {\n  return 1;\n}\n\nexport function load() {\n  return 2;\n}\n",
  'src/pay/b.ts': "import '../db/b';\n",
  'src/<b>&.ts': "import './db/b';\n",
  'test/db.test.ts': "import '../src/db/b';\n",
};
const REPORT =
  'It starts at main.ts:1. `save` (db/b.ts:4) writes, and `load` (db/b.ts:3) reads. See [the manifest](package.json).';

describe('The map in the editor', () => {
  const loupe = useSession({ files: FILES });
  const map = () =>
    loupe.page
      .frameLocator('iframe.webview[src*="extensionId=loupe.loupe"]:not([src*="webviewView"])')
      .frameLocator('#active-frame');
  const button = (name: string) => map().getByRole('button', { name, exact: true }).first();
  const box = (name: string) => map().getByRole('main').getByRole('button', { name, exact: true });
  const listed = async (name: string) => {
    const rows = map().getByRole('list', { name, exact: true }).getByRole('listitem');
    await rows.first().waitFor();
    return (await rows.allTextContents()).map((text) => text.replace(/\s+/g, ' ').trim());
  };
  const status = (text: string) =>
    loupe.page.locator('.statusbar-item', { hasText: text }).waitFor();
  const showMap = () => loupe.button('Show Map').click();

  beforeEach(async () => {
    loupe.server.script({ text: REPORT });
    await loupe.command('Loupe: Analyze This Folder');
    await loupe.pick(loupe.folder);
    await loupe.panel.getByRole('button', { name: 'load is at src/db/b.ts:7' }).waitFor();
  });

  it('marks the one wrong citation of an analysis, and shows the lines of a right one', async () => {
    await eventually(async () =>
      assert.deepEqual(await loupe.transcript.getByRole('link').allTextContents(), [
        'main.ts:1',
        'db/b.ts:4',
        'the manifest',
      ]),
    );
    await loupe.panel.getByText('not here', { exact: true }).waitFor();
    assert.equal(await loupe.panel.locator('[data-missing="not here"]').textContent(), 'db/b.ts:3');
    await loupe.panel.getByRole('link', { name: 'db/b.ts:4' }).hover();
    assert.equal(
      await loupe.panel.getByRole('tooltip').locator('.cited').textContent(),
      '  return 1;',
    );
    await loupe.capture('citations');
  });

  it('steps through the citations of the answer', async () => {
    await loupe.panel.getByRole('link', { name: 'main.ts:1' }).click();
    await status('Citation 1 of 3');
    await loupe.page.getByRole('button', { name: 'Next Citation' }).first().click();
    await status('Ln 4, Col 1');
    await loupe.command('Loupe: Next Citation');
    await status('Ln 7, Col 1');
    await status('Citation 3 of 3');
    await loupe.capture('stepping');
  });

  it('opens the diagram from the card, and says what a selected box uses', async () => {
    await showMap();
    await box('src/db/').click();
    assert.deepEqual(await listed('Uses'), ['pay/ src 1']);
    assert.deepEqual((await listed('Used by')).sort(), [
      '<b>&.ts src 1',
      'main.ts src 2',
      'pay/ src 1',
    ]);
    assert.ok((await listed('Main symbols')).includes('save b.ts'));
    assert.match((await box('src/db/').getAttribute('aria-description'))!, /In a cycle/);
    await loupe.capture('diagram');
  });

  it('is used with the keyboard alone, and exports what it draws', async () => {
    const { keyboard } = loupe.page;
    await showMap();
    await box('src/db/').click();
    await listed('Uses');
    await keyboard.press('Enter');
    await box('src/db/a.ts').waitFor();
    await focused(map().locator('[data-home]'));
    await keyboard.press('ArrowDown');
    await keyboard.press('ArrowDown');
    await focused(box('src/db/b.ts'));
    const { width } = (await box('src/db/b.ts').boundingBox())!;
    await keyboard.press('-');
    await eventually(async () =>
      assert.ok((await box('src/db/b.ts').boundingBox())!.width < width),
    );
    await keyboard.press('Backspace');
    await focused(box('src/db/'));
    await keyboard.press('/');
    await keyboard.type('mailst');
    await map().getByRole('option', { name: 'mailStart' }).waitFor();
    await keyboard.press('Enter');
    await focused(box('src/mail/a.ts'));

    await button('shop').click();
    await box('src/db/').waitFor();
    await button('Copy as Mermaid').click();
    await eventually(async () => assert.match(await loupe.clipboard(), /flowchart TD[^]*-->\|2\|/));
    await button('Save as SVG').click();
    const field = loupe.quickInput.locator('.quick-input-box input');
    await eventually(async () =>
      assert.equal(await field.inputValue(), join(loupe.folder, 'shop-map.svg')),
    );
    await loupe.quickInput.locator('.monaco-list-row').first().waitFor();
    await loupe.quickInput.getByRole('button', { name: 'OK' }).click();
    await eventually(() => {
      assert.match(loupe.read('shop-map.svg'), /^<svg xmlns=[^]*>&lt;b&gt;&amp;\.ts<[^]*<\/svg>$/);
    });
    assert.doesNotMatch(loupe.read('shop-map.svg'), /var\(/);
  });

  it('lists the boxes as text, with tests and new files, and asks about one and opens it', async () => {
    await showMap();
    await box('src/db/').waitFor();
    loupe.write('test/pay.test.ts', "import '../src/db/b';\n");
    await button('Refresh').click();
    await button('Show as List').click();
    await button('Tests and Examples').click();
    await map().getByText('2 files. Uses src/db/ (2)').waitFor();
    await loupe.capture('list');

    await box('src/main.ts').click();
    await button('Ask About This').click();
    await loupe.panel.locator('.chips', { hasText: 'main.ts' }).last().waitFor();
    await button('Open').click();
    await loupe.editorShows('./api/a');
    assert.ok(await box('src/main.ts').isVisible());
  });
});
