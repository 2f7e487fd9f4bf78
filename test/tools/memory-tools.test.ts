import assert from 'node:assert/strict';
import type { ToolContext } from '../../src/kernel/tool';
import { recallTool } from '../../src/tools/recall';
import { rememberTool } from '../../src/tools/remember';
import { toTool } from '../../src/tools/table';

const call: ToolContext = {
  callId: 'c1',
  signal: new AbortController().signal,
  output: () => undefined,
  untimed: (waiting) => waiting,
};

describe('remember', () => {
  it('saves the note and gives it to the screen.', async () => {
    const saved: string[] = [];
    const tool = toTool(
      'remember',
      rememberTool(async (note) => void saved.push(note)),
    );
    const { details } = await tool.run({ note: 'Use tabs.' }, call);
    assert.deepEqual(saved, ['Use tabs.']);
    assert.deepEqual(details, { kind: 'note', note: 'Use tabs.' });
    assert.equal(tool.readOnly, false);
  });
});

describe('recall', () => {
  const tool = recallTool(async (query, signal) => `${query} ${signal === call.signal}`);

  it('searches under the signal of its call.', async () => {
    assert.deepEqual(await tool.run({ query: ' port ' }, call), { text: 'port true' });
  });

  it('answers a blank query with a right call.', () =>
    assert.rejects(tool.run({ query: ' ' }, call), /query is too small.*A right call/));
});
