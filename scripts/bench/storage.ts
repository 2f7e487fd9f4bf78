import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LOG_FORMAT, type EntryBody } from '../../src/conversation/log/entry';
import { formatEntry, LOG_FILE } from '../../src/conversation/log/log-format';
import { call, reply, result, user } from '../../test/support/panel-samples';
import { scratchFolder } from '../programs';

const FILE = 'export const total = items.reduce(add, 0);\n'.repeat(48);
export const ANSWER = `The total is summed in \`cart.ts\`, **before** tax:

\`\`\`ts
export const total = items.reduce(add, 0);
\`\`\`

- Discounts are applied to each item.
- Rounding happens once, at the end.

`;

/** Runs of four messages: a question, a call, its result of 2 KB, and an answer. */
export function runsOf(messages: number): EntryBody[] {
  return Array.from({ length: Math.ceil(messages / 4) }, (_, run): EntryBody[] => [
    user(`Question ${run}: how is the total worked out?`),
    { type: 'run', id: `run-${run}` },
    reply(call(`call-${run}`, 'read_file', { path: 'cart.ts' })),
    result(`call-${run}`, FILE),
    reply(ANSWER),
    { type: 'end', outcome: 'done' },
  ]).flat();
}

/** A workspace's storage, with conversations `0`, `1` and so on. Only `0` mentions a "needle". */
export function storageOf(conversations: number, messages: number): string {
  const storage = scratchFolder('storage');
  const lines = (bodies: EntryBody[]) => bodies.map((body) => formatEntry({ ...body, at: 0 }));
  const runs = lines(runsOf(messages)).join('');
  for (let id = 0; id < conversations; id++) {
    const folder = join(storage, 'conversations', String(id));
    const start = lines([
      { type: 'header', format: LOG_FORMAT },
      { type: 'title', title: `Conversation ${id}` },
      user(id ? 'Hello.' : 'Find the needle.'),
    ]);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, LOG_FILE), start.join('') + runs);
  }
  return storage;
}
