import assert from 'node:assert/strict';
import type { Entry } from '../../src/conversation/log/entry';
import { parseEntry } from '../../src/conversation/log/log-format';
import { createForkTitle } from '../../src/conversation/title';
import { toDraft } from '../../src/conversation/store/draft';
import type { Message } from '../../src/kernel/message';

describe('An entry of an earlier release', () => {
  const read = (entry: object) => parseEntry(JSON.stringify(entry));
  const user = (block: object) => ({ role: 'user', blocks: [block] });
  const changed = 'These replace all earlier standing instructions:\nUse tabs.';
  const shown = "The user's editor, which may or may not matter here, shows a.ts.";
  const denied = (text: string) => ({ type: 'tool_result', callId: 'a', status: 'denied', text });
  const cases: [title: string, block: object, added: object][] = [
    [
      'new instructions',
      { type: 'text', origin: 'news', text: changed },
      { topic: 'instructions' },
    ],
    ['the editor', { type: 'text', origin: 'attachment', text: shown }, { topic: 'editor' }],
    ['the same words, typed', { type: 'text', text: changed }, {}],
    [
      'a denial with a reason',
      denied('The user denied this edit. Their reason: No.\nLater.'),
      { details: { kind: 'denial', reason: 'No.\nLater.' } },
    ],
    [
      'a denial by a rule',
      denied('The user\'s rules deny "git push". Do not try it in another form.'),
      { details: { kind: 'denial', rule: 'git push' } },
    ],
    ['a plain denial', denied('The user denied this edit. Do not try it another way.'), {}],
  ];
  for (const [title, block, added] of cases) {
    it(`is read with the facts of ${title}, also when queued or kept by a compaction`, () => {
      const holding = (message: object) => [
        { type: 'message', message },
        { type: 'queue', items: [{ id: 'q', message }] },
        { type: 'compaction', kept: [0, message] },
      ];
      assert.deepEqual(holding(user(block)).map(read), holding(user({ ...block, ...added })));
    });
  }

  it('gets the mark of a fork only once', () => {
    for (const title of ['One', 'Fork: One']) {
      const entry = read({ type: 'title', title }) as Entry & { type: 'title' };
      assert.deepEqual(createForkTitle(entry), { title: 'Fork: One', hasForkMark: true });
    }
  });

  it('keeps its topic when it is edited as a draft', () => {
    const message = user({ type: 'text', origin: 'attachment', text: shown });
    const entry = read({ type: 'message', message }) as { message: Message };
    assert.equal(toDraft(entry.message).attachments[0]?.topic, 'editor');
  });

  it('is read even if it lacks its fields', () => {
    assert.deepEqual(read({ type: 'message' }), { type: 'message' });
  });
});
