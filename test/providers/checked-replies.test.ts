import assert from 'node:assert/strict';
import { withCheckedReplies } from '../../src/providers/wire/checked-replies';

describe('A reply from another extension', () => {
  const checked = (given) =>
    withCheckedReplies({ reply: async () => given }, 'mine').reply(
      { system: '', tools: [], messages: [] },
      { signal: new AbortController().signal, emit() {} },
    );

  it('is refused, with the place of the fault, if it could not be stored', async () => {
    await assert.rejects(checked(undefined), /"mine" gave a malformed reply \(at reply\)/);
    await assert.rejects(checked({ blocks: [{ type: 'text', text: null }] }), /blocks\.0\.text/);
    const call = { type: 'tool_call', id: 'a', name: 'b', input: {} };
    await assert.rejects(checked({ blocks: [call] }), /blocks\.0\.input/);
  });

  it('keeps its opaque data, and loses only the figures that are not numbers', async () => {
    const blocks = [{ type: 'text', text: 'Hi.', opaque: { source: 'mine', data: [1] } }];
    const usage = { input: 1, output: 2, cost: '0.01' };
    const reply = await checked({ blocks, stop: 'end', usage });
    assert.deepEqual(
      [reply.blocks, reply.usage?.output, reply.usage?.cost],
      [blocks, 2, undefined],
    );
  });
});
