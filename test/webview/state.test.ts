import assert from 'node:assert/strict';
import fc from 'fast-check';
import type { Revision, Update } from '../../src/protocol';
import { initial, OUTPUT_CHARS, reduce, type Action } from '../../src/webview/state';
import { FOLLOWING_ENTRIES, READING_ENTRIES } from '../../src/webview/transcript/log-window';
import { buildRows, type ReplyRow, type ThreadRow } from '../../src/webview/transcript/rows';
import {
  call,
  chatter,
  live,
  reply,
  result,
  stored,
  user,
  within,
  type Body,
} from '../support/panel-samples';

const after = (...actions: Action[]) => actions.reduce(reduce, initial);
const updates = (...lists: Update[][]): Action => ({ type: 'updates', updates: lists.flat() });
const rows = (...bodies: Body[]) => buildRows(after(updates(stored(bodies))).entries);

describe("The panel's reducer", () => {
  it('lets the stored reply take the key of the streamed one', () => {
    const streaming = after(
      updates(live({ type: 'step' }, { type: 'text', text: 'a' }, { type: 'text', text: 'b' })),
    );
    assert.equal(streaming.replies['']?.text, 'ab');
    const done = reduce(streaming, updates(stored([reply('ab')])));
    assert.deepEqual(done.replies, {});
    assert.equal(buildRows(done.entries)[0]?.key, streaming.replies['']?.key);
  });

  it('voids what was streamed on a retry, and all that is live at the end', () => {
    const retry = { type: 'retry', attempt: 1, delayMs: 5, cause: 'Busy' } as const;
    const state = after(
      updates(
        live({ type: 'text', text: 'a' }, retry, { type: 'tool_start', call: call('c', 'x', {}) }),
      ),
    );
    assert.deepEqual([state.replies['']?.text, state.replies['']?.retry?.cause], ['', 'Busy']);
    const { replies, calls } = reduce(
      state,
      updates(stored([{ type: 'end', outcome: 'stopped' }])),
    );
    assert.deepEqual([replies, calls], [{}, {}]);
  });

  it("keeps only the tail of a tool's output", () => {
    const text = 'x'.repeat(OUTPUT_CHARS) + 'end';
    const [running] = Object.values(
      after(updates(live({ type: 'tool_output', callId: 'c', text }))).calls,
    );
    assert.equal(running?.output, text.slice(3));
  });

  it('nests subagents under their calls, even when they reuse a call id', () => {
    const [outer] = rows(
      reply(call('c', 'delegate', {})),
      { type: 'delegation', id: 't', agent: 'a', task: '', callId: 'c' },
      ...within(
        't',
        reply(call('c', 'delegate', {})),
        { type: 'delegation', id: 'u', agent: 'b', task: '', callId: 'c' },
        result('c', 'inner'),
      ),
    ) as ReplyRow[];
    const [inner] = outer!.calls[0]!.threads[0]!.rows as ReplyRow[];
    assert.equal(outer?.calls[0]?.result, undefined);
    assert.deepEqual(
      [inner?.calls[0]?.result?.text, inner?.calls[0]?.threads[0]?.agent],
      ['inner', 'b'],
    );
  });

  it('shows results and threads whose beginnings are outside the window', () => {
    const shown = rows(result('c', 'x'), ...within('t', reply('done')));
    assert.deepEqual(
      shown.map(({ kind }) => kind),
      ['call', 'thread'],
    );
    assert.equal((shown[1] as ThreadRow).outcome, 'done');
  });

  it('still knows the run to undo when its start has left the window', () => {
    const { entries, firstRun } = after(
      updates(
        stored([{ type: 'run', id: 'r' }, ...chatter(500), { type: 'end', outcome: 'done' }]),
      ),
    );
    assert.equal(entries.length, FOLLOWING_ENTRIES);
    const last = buildRows(entries, firstRun).at(-1);
    assert.equal(last?.kind === 'end' && last.run, 'r');
  });

  it('holds a bounded window without gaps, whatever the order of paging and new entries', () => {
    const all = stored(chatter(9000));
    const step = fc.tuple(
      fc.constantFrom('append', 'earlier', 'stale', 'later', 'staleLater', 'follow', 'read'),
      fc.integer({ min: 1, max: 300 }),
    );
    const property = fc.property(fc.array(step, { maxLength: 20 }), (steps) => {
      let end = 2000;
      let state = after({
        type: 'show',
        conversation: 'a',
        updates: all.slice(1700, end),
        earlier: true,
      });
      for (const [kind, size] of steps) {
        const before = Math.max(0, state.entries[0]!.index - (kind === 'stale' ? size : 0));
        if (kind === 'append') state = reduce(state, updates(all.slice(end - 1, (end += size))));
        else if (kind === 'follow' || kind === 'read')
          state = reduce(state, { type: 'follow', following: kind === 'follow' });
        else if (kind === 'later' || kind === 'staleLater') {
          const from = state.entries.at(-1)!.index + 1 + (kind === 'later' ? 0 : size - 150);
          const to = Math.min(from + size, end);
          state = reduce(state, { type: 'later', updates: all.slice(from, to), later: to < end });
        } else
          state = reduce(state, {
            type: 'earlier',
            updates: all.slice(Math.max(0, before - size), before),
            earlier: true,
          });
        const { entries, later } = state;
        assert.ok(entries.length <= READING_ENTRIES);
        assert.ok(entries.every(({ index }, i) => index === entries[0]!.index + i));
        assert.equal(later, entries.at(-1)!.index < end - 1);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it('keeps what was typed before the stored draft arrived, but not across conversations', () => {
    const draft = (text: string): Action => ({
      type: 'draft',
      draft: { text, attachments: [] },
      writer: 'w',
    });
    const state = after({ type: 'type', text: 'new' }, draft('old '));
    assert.equal(state.draft.text, 'old new');
    assert.equal(reduce(state, draft('other')).draft.text, 'other');
  });

  const stale = (number: number, writer = 'old') => ({ writer, number });
  const loading = (text: string, revision: Revision): Action => ({
    type: 'draft',
    draft: { text, attachments: [], revision },
    writer: 'new',
  });

  it('joins text that the host never stored with the stored draft, and loses neither', () => {
    const joined = (stored: string, text: string, revision = stale(stored.length)) =>
      after(
        { type: 'rescue', text, revision: stale(text.length), base: stale(7, 'first') },
        loading(stored, revision),
      ).draft.text;
    assert.equal(joined('Fix', 'Fix'), 'Fix');
    assert.equal(joined('Fix', 'Fix it'), 'Fix it');
    assert.equal(joined('Fix it', 'Fix'), 'Fix it');
    assert.equal(joined('Fix that', 'Fix it', stale(7, 'first')), 'Fix it');
    assert.equal(
      joined('From another window', 'Fix it', stale(1, 'other')),
      'From another window\nFix it',
    );
  });

  it('drops rescued text that has since been sent or queued, but nothing that was just typed', () => {
    const sent = loading('', stale(6));
    assert.equal(after({ type: 'rescue', text: 'Fix', revision: stale(3) }, sent).draft.text, '');
    assert.equal(
      after({ type: 'rescue', text: 'Test', revision: stale(10) }, sent).draft.text,
      'Test',
    );
    assert.equal(after({ type: 'type', text: 'Fix' }, sent).draft.text, 'Fix');
  });

  it('does not rescue the same text twice', () => {
    const rescue: Action = { type: 'rescue', text: 'Fix', revision: stale(3) };
    const { revision } = after(rescue, loading('F', stale(1))).draft;
    assert.equal(after(rescue, loading('', revision!)).draft.text, '');
  });

  it('keeps a chip that was added while a message was on its way', () => {
    const attach = (id: string): Action => ({
      type: 'attach',
      attachments: [{ id, label: id, kind: 'problems' }],
    });
    const { draft } = after(attach('a'), attach('a'), { type: 'sending' }, attach('b'), {
      type: 'sent',
    });
    assert.deepEqual(
      draft.attachments.map(({ id }) => id),
      ['b'],
    );
  });

  it('recalls only what the user typed', () => {
    const news = user({ type: 'text', text: 'Undone.', origin: 'news' });
    assert.deepEqual(after(updates(stored([user('a'), news, ...within('t', user('task'))]))).said, [
      'a',
    ]);
  });
});
