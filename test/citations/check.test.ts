import assert from 'node:assert/strict';
import { checkCitations, previewCitation } from '../../src/citations/check';
import type { Verdict } from '../../src/citations/types';
import type { Cited } from '../../src/citations/find';
import { parse, type Markup } from '../../src/webview/markdown/markdown';
import { scratchWorkspace, type Scratch } from '../support/fake-editor';

const FILES = {
  'src/cart.ts': `import { round } from './money';

/**
 * What the customer pays.
 */
export function total(prices: number[]): number {
  const addUp = (
    sum: number,
  ) => {
    return sum + 1;
  };
  return prices.reduce(addUp, 0);
}

export class Cart {
  add(price: number) {
    return round(price);
  }

  clear() {
    return 0;
  }
}
`,
  'src/money.ts':
    'export const CENTS = 100;\n\nexport function round(n: number) {\n  return n;\n}\n',
  'app/views.py':
    '@route("/")\r\ndef index_page():\r\n    return """\r\nhello\r\n"""\r\n\r\ndef about():\r\n    pass\r\n',
  'app/index.ts': 'export const inner = 1;\n',
  'index.ts': 'export const first = 1;\nexport const outer = 2;\n',
  'lib/job.rb': 'class Job\n  def perform_now\n    1\n  end\nend\n',
  'src/order.ts':
    'export function check() {}\n\nexport function place() {\n  const n = 1;\n  check();\n}\n\nexport class GitHub {}\nexport const source = 1;\n',
  'web/app.py': 'def serve():\n    pass\n\ndef stop():\n    pass\n',
  'web/core/app.py': 'def build():\n    pass\n',
  'web/core/__init__.py': 'X = 1\n',
  'web/(shop)/page.tsx': 'export default 1;\n',
  'plot.ipynb': JSON.stringify({ cells: [{ cell_type: 'code', source: 'a\nb' }] }),
  'my notes.md': 'One\n',
  '.env': 'KEY=1\n',
};
const NAMES = Object.keys(FILES).filter((name) => name !== '.env');

function listCited(markup: Markup): Cited[] {
  if (typeof markup === 'string') return [];
  if (markup.kind === 'citation') return [markup.cited];
  return 'children' in markup ? markup.children.flatMap(listCited) : [];
}

function describeVerdict(verdict: Verdict): string {
  if (verdict.kind === 'holds') return verdict.target;
  if (verdict.kind === 'ambiguous') return 'plain text';
  return verdict.kind === 'notFound' ? 'not found' : `not here: ${verdict.instead ?? 'nowhere'}`;
}

describe('The citations of an answer', () => {
  let workspace: Scratch;
  before(() => void (workspace = scratchWorkspace(FILES)));
  after(() => workspace.remove());

  const check = async (answer: string, folder?: string) => {
    const { reader } = workspace;
    const listFiles = () => Promise.all(NAMES.map((name) => reader.resolve(name)));
    const cited = parse(answer).blocks.flatMap(({ markup }) => listCited(markup));
    const checks = cited.map((each, id) => ({ ...each, id }));
    const verdicts = await checkCitations(checks, { reader, listFiles, folder });
    return checks
      .filter(({ id, unsure }) => !unsure || verdicts[id].kind !== 'notFound')
      .map(({ id }) => describeVerdict(verdicts[id]));
  };

  it('are marked when the line lacks the symbol beside them, with the right place', async () => {
    const cases = {
      '`total` (src/cart.ts:17)': 'src/cart.ts:6',
      '`total()` is defined in `src/cart.ts:21`.': 'src/cart.ts:6',
      'The `Cart.add` method at cart.ts:21': 'src/cart.ts:16',
      'src/cart.ts:6 defines `clear`': 'src/cart.ts:20',
      '[`clear`](src/cart.ts#L16)': 'src/cart.ts:20',
      '| Name | Where |\n|-|-|\n| `clear` | src/cart.ts:12 |': 'src/cart.ts:20',
      '**index_page** (app/views.py:8)': 'app/views.py:2',
      'The function about (app/views.py:2)': 'app/views.py:7',
      '`total` 定义在 src/cart.ts:17。': 'src/cart.ts:6',
      '`total` (src/cart.ts:900)': 'src/cart.ts:6',
      '`round` (src/cart.ts:21)': 'src/money.ts:3',
      '`CENTS` (src/cart.ts:6)': 'src/money.ts:1',
      '`applyDiscount` (src/cart.ts:6)': 'nowhere',
      'In src/cart.ts:21, `total` sums the prices.': 'src/cart.ts:6',
      'Prices are summed by `total` (src/cart.ts:21), which does not round.': 'src/cart.ts:6',
      'It calls `total` (src/cart.ts:21)': 'src/cart.ts:6',
      'The definition of `total` (src/cart.ts:21)': 'src/cart.ts:6',
      '- **`total`** — `src/cart.ts:21`': 'src/cart.ts:6',
      '`stop` (app.py:1)': 'web/app.py:4',
    };
    for (const [answer, place] of Object.entries(cases)) {
      assert.deepEqual(await check(answer), [`not here: ${place}`], answer);
    }
  });

  it('are never marked when they are right', async () => {
    const answers = [
      '`total` (src/cart.ts:6), `total` (src/cart.ts:13) and `total` (src/cart.ts:1-8)',
      '`total` (src/cart.ts:3)',
      '`addUp` (src/cart.ts:10)',
      '`Cart` (src/cart.ts:21)',
      '`round` (src/cart.ts:17) and `round` (src/cart.ts:1)',
      '`add` calls `round` (src/cart.ts:16)',
      'The total is later put in a `Cart` (src/cart.ts:12)',
      'Unlike `total`, nothing is summed (src/cart.ts:21)',
      'Then comes `total`. src/cart.ts:21 resets it.',
      '`round` is called from src/cart.ts:16',
      'src/cart.ts:16 `add`, src/cart.ts:20 `clear`',
      '`add` src/cart.ts:16, `clear` src/cart.ts:20',
      'It may give `NaN` (src/cart.ts:12) or throw a `TypeError` (src/cart.ts:12)',
      'It also runs on macOS (src/cart.ts:6)',
      'The tool `sum_prices` (src/cart.ts:6)',
      '`money` (src/money.ts:1), or `money.ts` (src/money.ts:3)',
      '`index_page` (app/views.py:1), `index_page` (app/views.py:4)',
      '`perform_now` (lib/job.rb:3)',
      'It never calls `round` (src/cart.ts:12).',
      'It doesn’t use `CENTS` (src/cart.ts:12).',
      'Missing call to `validatePrices()` (src/cart.ts:12)',
      'Add `validatePrices()` at src/cart.ts:7.',
      'This should use `round` (src/cart.ts:12).',
      'It sums by hand instead of `total` (src/cart.ts:21).',
      'I renamed it from `sumPrices` (src/cart.ts:6).',
      'I removed `oldTotal()` at src/cart.ts:14.',
      '- src/cart.ts:12 — `round` is not applied',
      '| Where | Risk |\n|-|-|\n| src/cart.ts:12 | `CENTS` is ignored |',
      '这里没有调用 `round`（src/cart.ts:12）。',
      'The only caller of `check` (src/order.ts:3)',
      'It then calls `check` (src/order.ts:3).',
      'A replacement for `total` (src/cart.ts:16)',
      'It returns a `Cart` (src/money.ts:4).',
      'The bug in `total` is in src/money.ts:4.',
      'With `total`, src/cart.ts:21 has little in common.',
      'That is slower than `total`, see src/cart.ts:21.',
      'It starts at index.ts:1 — `total` (src/cart.ts:6) comes next.',
      'See [source](src/order.ts#L3), [here](src/cart.ts#L6) and [place](src/cart.ts#L6).',
      'The type check (src/order.ts:4) and the method call (src/cart.ts:17)',
      'It posts to GitHub (src/cart.ts:17).',
      '/src/cart.ts:6, .../cart.ts:6, project/src/cart.ts:6, @src/cart.ts:6 and `@/cart.ts:6`',
      '[total](/src/cart.ts#L6)',
      'web/core/__init__.py:1 and **web/core/__init__.py:1**',
      '`(shop)/page.tsx:1` and (shop)/page.tsx:1',
      'plot.ipynb:3',
    ];
    for (const answer of answers) {
      const verdicts = await check(answer);
      assert.ok(
        verdicts.length > 0 && !verdicts.some((it) => it.startsWith('not ')),
        `${answer}: ${verdicts}`,
      );
    }
  });

  it('are each judged by their own name', async () => {
    assert.deepEqual(await check('`add` (src/cart.ts:16) and `clear` (src/cart.ts:16)'), [
      'src/cart.ts:16',
      'not here: src/cart.ts:20',
    ]);
  });

  it('are looked for in the analysed folder first', async () => {
    assert.deepEqual(await check('index.ts:1'), ['index.ts:1']);
    assert.deepEqual(await check('index.ts:1', 'app'), ['app/index.ts:1']);
    assert.deepEqual(await check('`outer` (index.ts:2)', 'app'), ['index.ts:2']);
    assert.deepEqual(await check('src\\money.ts:1', 'app'), ['src/money.ts:1']);
  });

  it('with a path that fits several files are told apart by line and name, or left alone', async () => {
    assert.deepEqual(await check('app.py:4. `build` (app.py:1). app.py:1. app.py:9.'), [
      'web/app.py:4',
      'web/core/app.py:1',
      'plain text',
      'not found',
    ]);
  });

  it('need no line, and do not lead to what is missing, secret or outside', async () => {
    assert.deepEqual(await check('[it](my%20notes.md), `money.ts`, `lib/`'), [
      'my notes.md',
      'src/money.ts',
      'lib',
    ]);
    assert.deepEqual(
      await check('gone.ts:1 index.ts:3 index.ts:0 .env:1 ../a.ts:1'),
      Array(5).fill('not found'),
    );
    await assert.rejects(previewCitation('.env:1', workspace.reader), /secret/);
  });

  it('show their lines with those round them', async () => {
    const lines = await previewCitation('src/money.ts:4-5', workspace.reader);
    assert.deepEqual(
      lines.map(({ number, text, isCited }) => `${number}${isCited ? '>' : ' '}${text}`),
      ['2 ', '3 export function round(n: number) {', '4>  return n;', '5>}'],
    );
  });
});
