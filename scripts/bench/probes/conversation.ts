import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { homedir } from 'node:os';
import { said } from '../../../test/support/conversations';
import { costOf } from './cost';
import { windowOn } from './window';

/** The window is too large to fill, so each request holds every message. */
export async function measure({ origin, storage }: { origin: string; storage: string }) {
  cpSync(storage, homedir(), { recursive: true });
  const { conversations } = windowOn(`${origin}/answer/0/0`, 10_000_000);
  const send = async (id?: string) =>
    assert.equal((await conversations.open(id).send(said('Go on.'))).text, 'Done.');
  await send();
  return { open: await costOf(() => conversations.open('0')), send: await costOf(() => send('0')) };
}
