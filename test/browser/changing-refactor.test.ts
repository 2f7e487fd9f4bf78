import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { readTree } from '../support/editing';
import { calling, eventually, useSession } from '../support/session';

const edit = (path: string, old_text: string, new_text: string) => ({
  name: 'edit_file',
  input: { path, old_text, new_text },
});

describe('A refactor in the packaged extension', () => {
  const loupe = useSession({
    files: {
      'tsconfig.json': '{}\n',
      'format.js': `const fs = require('fs');
for (const name of ['src/cart.ts', 'src/bill.ts'])
  fs.writeFileSync(name, fs.readFileSync(name, 'utf8').replaceAll("'", '"'));
fs.rmSync('notes.txt');
`,
      'notes.txt': 'The only copy\n',
      'src/tax.ts': 'export const tax = (net: number) => net / 5;\n',
      'src/cart.ts': "import { tax } from './tax';\n\nexport const cart = tax(1);\n",
      'src/bill.ts': "import { tax } from './tax';\r\n\r\nexport const bill = tax(2);\r\n",
    },
  });
  const tree = () => readTree(loupe.folder);
  const allow = (text: string) =>
    loupe.panel
      .locator('.approval', { hasText: text })
      .getByRole('button', { name: 'Allow', exact: true })
      .click();

  it('moves a module, checks callers and formats, and is undone whole, and in part after a restart', async () => {
    const before = tree();
    loupe.expect(
      calling('move_file', { from: 'src/tax.ts', to: 'src/money/tax.ts' }),
      {
        calls: [
          edit('src/money/tax.ts', 'net: number', 'net: number, rate: number'),
          edit('src/cart.ts', 'tax(1)', 'tax(1, 5)'),
          edit('src/bill.ts', 'tax(2)', 'tax(2, 5)'),
        ],
      },
      calling('run_command', { command: 'node format.js' }),
    );
    await loupe.say('Move the tax module');
    await allow('Move src/tax.ts');
    await loupe.panel.getByRole('checkbox', { name: 'Include src/bill.ts' }).uncheck();
    await loupe.capture('step');
    await allow('Edit 3 files?');
    await allow('node format.js');
    const results = (await loupe.answered()).messages.flatMap((message) => message.results);
    const told = results.map(({ text }) => text).join('\n');
    assert.match(told, /Updated imports/);
    assert.match(told, /src\/bill\.ts:3:21 Expected 2 arguments/);
    assert.equal(
      loupe.read('src/bill.ts'),
      'import { tax } from "./money/tax";\r\n\r\nexport const bill = tax(2);\r\n',
    );
    const after = tree();
    await loupe.sees('Changed 4 files');
    await loupe.button('Review All').click();
    await loupe.page.locator('.multiDiffEditor').getByText('notes.txt').first().waitFor();
    await loupe.panel.getByText('4 files changed').click();
    await loupe.capture('refactor');

    await loupe.button('Undo').click();
    await loupe.sees('Undid the changes to 4 files');
    assert.deepEqual(tree(), before);
    await loupe.button('Redo').click();
    await loupe.sees('Changed 4 files');
    assert.deepEqual(tree(), after);

    // Hunks are marked after a restart without the panel, also in a file moved meanwhile.
    await loupe.command('View: Close All Editors');
    await loupe.page.getByRole('tab', { name: 'Explorer' }).click();
    await loupe.page.waitForTimeout(1000);
    renameSync(join(loupe.folder, 'src/cart.ts'), join(loupe.folder, 'src/basket.ts'));
    await loupe.reload();
    await loupe.openFile('basket.ts');
    await loupe.page.locator('.codelens-decoration', { hasText: 'Reject' }).first().waitFor();

    // It asks before it undoes only a part.
    loupe.write('notes.txt', 'New notes\n');
    await loupe.command('Loupe: Undo Run');
    await loupe.button('Undo the Rest').waitFor();
    assert.match(loupe.read('src/bill.ts'), /money/);
    await loupe.capture('held');
    await loupe.button('Undo the Rest').click();
    await loupe.sees('Undid 3 of 4 files');
    await eventually(() => assert.match(loupe.read('src/basket.ts'), /'\.\/tax'[^]*tax\(1\)/));
    assert.equal(loupe.read('notes.txt'), 'New notes\n');
    await loupe.capture('partly-undone');
  });
});
