import type { FileDiff, FolderMap, RunStatus } from '../../src/protocol';
import type { Panel } from './panel-page';
import { call, live, reply, result, user, within, type Body } from './panel-samples';

const FILE: FileDiff = {
  path: 'src/cart/total.ts',
  diff: [
    '@@ -11,4 +11,4 @@',
    ' // Adds up a cart.',
    ' function total(items: Item[]) {',
    '-  return sum(items) * TAX;',
    '+  return round(sum(items) * TAX, 2);',
    ' }',
    '@@ -98,2 +98,3 @@',
    "-const label = 'Total before rounding';",
    "+const label = 'Total after rounding';",
    '+export const DIGITS = 2; // Cents',
    ' export default total;',
  ].join('\n'),
  added: 3,
  removed: 2,
};

export const APPLIED: RunStatus = {
  state: 'applied',
  files: [{ path: FILE.path, kind: 'changed', isUndone: false }],
  count: 1,
  undoneCount: 0,
  canUndo: true,
  canRedo: false,
  uncovered: [],
  remains: [],
};

const MAP: FolderMap = {
  path: '.',
  name: 'shop',
  files: 1284,
  bytes: 4_200_000,
  languages: ['TypeScript', 'CSS', 'Markdown', 'JSON', 'Shell', 'YAML'].map((name, i) => ({
    name,
    files: 10,
    bytes: 2_400_000 / (i + 1) ** 2,
  })),
  manifests: ['package.json', 'Dockerfile'],
  entryPoints: ['src/server.ts'],
  tree: 'src/\n  cart/\n  server.ts',
};

const ANSWER = `## Why the total is off

\`total\` never rounds (src/cart/total.ts:12), unlike \`src/missing.ts:4\`. See [the spec](https://example.com).

\`\`\`ts
// Round once, at the end.
export function total(items: Item[]): number {
  return round(sum(items) * 1.2, 'half-even');
}
\`\`\`

| Case | Before | After |
| --- | --: | --: |
| Three items | 10.799 | 10.80 |

- [x] Find the cause
- [ ] Add a test`;

const FIGURES = String.raw`**注意：**先 read C:\work\.cache and src/**/*.ts, for $5 or $10. The tax is $t = p \cdot r^2$:

$$
T = \sum_{i=1}^{n} \frac{p_i q_i}{\sqrt{1 + r}}
$$

~~~mermaid
flowchart LR
  A[Cart]-->B{Taxed?}-->|yes|C[Add tax]-->D([Round])
  B-->|no|D
~~~

~~~mermaid
sequenceDiagram
  Shop->>Bank: charge(total)
  Note over Bank: Checks the card
  Bank-->>Shop: receipt
~~~

- שלום עולם, total!

~~~mermaid
graph TD
  A-->[
~~~`;

const usage = { input: 18_400, output: 912, cacheRead: 15_000, cost: 0.0234 };
const run: Body = { type: 'run', id: 'r' };
const ask = user('Why is the cart total off by a cent?', {
  type: 'text',
  text: 'return sum(items) * TAX;',
  origin: 'attachment',
  label: 'total.ts:10-14',
});
const reading = [
  reply(
    { type: 'thinking', text: 'Probably rounding.' },
    call('a', 'search', { pattern: 'total\\(' }),
    call('b', 'read_file', { path: FILE.path }),
  ),
  result('a', 'src/cart/total.ts:11', { details: { kind: 'search', matches: 12, files: 3 } }),
  result('b', '11 function total(items) {'),
];
const edit = call('c', 'edit_file', { path: FILE.path });
const test = call('d', 'run_command', { command: 'npm test' });
const unfold = (panel: Panel, text: string) =>
  panel.page.locator('summary', { hasText: text }).first().click();

/** Every state of the panel, each reached from an empty conversation. */
export const SCENES: Record<string, (panel: Panel) => Promise<unknown>> = {
  empty: (panel) => panel.status({ model: undefined, context: undefined }),

  async answer(panel) {
    await panel.append(run, ask, ...reading, reply(ANSWER), {
      type: 'end',
      outcome: 'done',
      usage,
    });
    await panel.log.getByRole('link', { name: 'src/cart/total.ts:12' }).waitFor();
  },

  async figures(panel) {
    await panel.append(reply(FIGURES));
    await panel.log.getByText('could not be drawn').waitFor();
    await panel.log.locator('.picture').nth(1).waitFor();
    await panel.log.locator('math').first().waitFor();
  },

  async diagrams(panel) {
    const sources = [
      'stateDiagram-v2\n[*] --> Open\nOpen --> Paid: pay\nPaid --> [*]',
      'classDiagram\nCart *-- Item\nCart : +total() number',
      'erDiagram\nCART ||--o{ ITEM : holds\nITEM { int price }',
      'graph LR\nsubgraph Shop\nA[Cart]-->B[Tax]\nend\nstyle B fill:#ff9',
    ];
    await panel.append(reply(sources.map((text) => `~~~mermaid\n${text}\n~~~`).join('\n')));
    await panel.log.locator('.picture').nth(3).waitFor();
  },

  async working(panel) {
    const deep = call('g', 'read_file', {
      path: 'packages/checkout/src/payments/refunds/policy.ts',
    });
    await panel.append(
      run,
      ask,
      ...reading,
      reply('The rounding is missing.', edit),
      result('c', 'Edited.', { details: { kind: 'edit', files: [FILE] } }),
      reply(
        call('e', 'list_directory', { path: 'src' }),
        call('f', 'read_file', { path: 'tax.ts' }),
        deep,
      ),
      result('e', 'cart/'),
      result('f', 'No such file.', { status: 'error' }),
    );
    await panel.status({ running: true });
    await panel.tell({ type: 'updates', updates: live({ type: 'tool_start', call: deep }) });
    await unfold(panel, '1 search');
    await unfold(panel, 'Edit');
  },

  async streaming(panel) {
    await panel.append(run, ask, ...reading, reply('I will run the tests first.', test, edit));
    await panel.status({
      running: true,
      usage,
      queue: [{ id: 'q', text: 'Also check the refund path', attached: [] }],
      jobs: [{ id: 'j', command: 'npm run dev', startedAt: Date.now() - 95_000 }],
    });
    const output = { type: 'tool_output', callId: 'd', text: '✔ adds\n✔ removes\n' } as const;
    await panel.tell({
      type: 'updates',
      updates: live({ type: 'tool_start', call: test }, output),
    });
  },

  async approval(panel) {
    await panel.append(run, ask, ...reading, reply(edit));
    const question = { kind: 'edit' as const, files: [FILE] };
    await panel.status({ running: true, questions: [{ id: '1', question }] });
  },

  async command(panel) {
    await panel.append(run, ask, reply(test));
    const question = {
      kind: 'command' as const,
      command: 'npm test && rm -rf build\u200b',
      folder: '/home/ada/shop',
      reasons: ['No rule allows "rm".'],
      warning: 'This deletes files recursively.',
      rules: [],
    };
    await panel.status({ running: true, questions: ['1', '2'].map((id) => ({ id, question })) });
  },

  async planning(panel) {
    const tasks = [
      { text: 'Find where totals are rounded', status: 'done' as const },
      { text: 'Round once, at the end of the calculation', status: 'doing' as const },
      { text: 'Add a test', status: 'todo' as const },
    ];
    const question = { question: 'How should half a cent be rounded?', options: ['Up', 'To even'] };
    await panel.append(
      run,
      ask,
      reply(call('a', 'update_tasks', { tasks }), call('b', 'ask_user', question)),
      result('a', 'Saved.', { details: { kind: 'tasks', tasks } }),
    );
    const questions = [{ id: '1', question: { kind: 'ask' as const, ...question } }];
    await panel.status({ running: true, tasks, questions });
  },

  async error(panel) {
    await panel.append(
      run,
      ask,
      reply(call('a', 'read_file', { path: 'cart.ts' }), test),
      result('a', 'No such file.', { status: 'error' }),
      result('d', 'Denied.', { status: 'denied' }),
      {
        type: 'compaction',
        strategy: 'trim',
        kept: [0],
        before: 91_000,
        after: 40_200,
        fallback: 'The summary failed.',
      },
      { type: 'end', outcome: 'error', message: 'The provider refused the key.', fix: 'setKey' },
    );
    await panel.status({ warnings: ['The MCP server "docs" exited with code 1.'] });
  },

  async review(panel) {
    const lastCommand = { command: 'npm test', exitCode: 0, editedSince: false };
    await panel.append(
      run,
      user('Fix it'),
      reply(edit, test),
      result('c', 'Edited.', { details: { kind: 'edit', files: [FILE] } }),
      result('d', 'ok', {
        details: { kind: 'command', ...lastCommand, durationMs: 4200, sandbox: 'write' },
      }),
      reply('The total is now rounded once, and the tests pass.'),
      {
        type: 'end',
        outcome: 'done',
        usage,
        effects: { edited: [FILE.path], changedByCommands: ['coverage.json'], lastCommand },
      },
    );
    await panel.status({
      runs: { r: APPLIED },
      changes: [FILE, { path: 'test/total.test.ts', added: 14, removed: 0 }],
    });
    await unfold(panel, 'npm test');
    await unfold(panel, '2 files changed');
  },

  async history(panel) {
    await panel.tell({ type: 'openHistory' });
    const ago = (hours: number) => Date.now() - hours * 3_600_000;
    const items = [
      {
        id: 'a',
        title: 'Why is the cart total off by a cent?',
        updatedAt: ago(0),
        unreviewed: true,
      },
      {
        id: 'b',
        title: '重构支付模块',
        updatedAt: ago(3),
        excerpt: '…the total is rounded in two places…',
      },
      {
        id: 'c',
        title: 'Upgrade the router',
        updatedAt: ago(80),
        problem: 'Written by a newer Loupe.',
      },
    ];
    await panel.tell({ type: 'history', query: '', items });
  },

  async subagents(panel) {
    await panel.append(
      { ...run, routed: true, agent: 'code_analyzer' } as Body,
      user('Audit the payment code'),
      reply(call('x', 'delegate', {}), call('y', 'delegate', {})),
      { type: 'delegation', id: 't', agent: 'file_reader', task: 'Find the totals', callId: 'x' },
      { type: 'delegation', id: 'u', agent: 'code_analyzer', task: 'Check refunds', callId: 'y' },
      ...within('t', user('Find the totals'), ...reading, reply('There is one, in `total`.')),
      ...within('u', ...reading),
    );
    await panel.status({ running: true });
    await unfold(panel, 'File reader');
  },

  async map(panel) {
    await panel.append(run, user('Analyze this folder'), { type: 'map', map: MAP });
    await panel.status({ running: true });
    const retry = { type: 'retry', attempt: 2, delayMs: 8000, cause: 'Overloaded' } as const;
    await panel.tell({ type: 'updates', updates: live({ type: 'step' }, retry) });
  },

  async mentions(panel) {
    const file = (label: string) => ({ id: label, kind: 'file' as const, label, uri: label });
    await panel.tell({ type: 'attach', attachments: [file('my notes.md'), file('说明.md')] });
    await panel.input.fill('Compare with @to');
    const items = ['total.ts', 'token.ts'].map((name) => ({
      attachment: file(name),
      detail: 'src/cart',
    }));
    await panel.tell({ type: 'mentions', query: 'to', items });
  },
};
