import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, startSession } from '../../test/support/session';
import { scratchFolder } from '../programs';
import { vsix } from './size';
import type { Row } from './table';

/** Long enough for an unused connection to close. */
const SETTLE_MS = 10_000;

export async function idle(): Promise<Row[]> {
  const file = join(scratchFolder('idle'), 'report.json');
  const session = await startSession({
    vsix: await vsix(),
    files: { 'cart.txt': 'total\n' },
    extensions: [join(__dirname, 'extensions', 'observer')],
    env: { REPORT: file },
    settings: { 'loupe.commands.allow': ['echo'] },
  });
  const report = async (): Promise<{ active: boolean; made: number; alive: string[] }> => {
    await sleep(SETTLE_MS);
    rmSync(file, { force: true });
    await session.command('Write Report');
    return eventually(() => JSON.parse(readFileSync(file, 'utf8')));
  };
  try {
    await session.openFile('cart.txt');
    const before = await report();
    assert.ok(before.active, 'Loupe did not activate after start-up.');
    session.server.script(
      { calls: [{ name: 'search', input: { pattern: 'total' } }] },
      { calls: [{ name: 'run_command', input: { command: 'echo total' } }] },
      { text: 'All done.' },
    );
    await session.newChat();
    await session.say('Look around.');
    await session.sees('All done.');
    const { made, alive } = await report();
    assert.ok(made > before.made, 'The observer saw nothing of the run.');
    for (const stack of alive) console.error(stack);
    return [
      { measure: 'Timers, watchers and processes made before use', value: before.made, target: 0 },
      { measure: 'Made by a run', value: made - before.made },
      { measure: 'Of those, left after it', value: alive.length, target: 0 },
    ];
  } finally {
    await session.close();
  }
}
