import assert from 'node:assert/strict';
import { withNestedInstructions } from '../../src/agents/nested-instructions';
import { withReadOnly } from '../../src/conversation/run/permissions';
import { Denied, type RunMany, type Tool } from '../../src/kernel/tool';
import { scratchWorkspace, toolContext } from '../support/fake-editor';

describe("A tool's wrappers", () => {
  const batched = (runMany: RunMany): Tool => ({
    name: 'edit_file',
    description: '',
    schema: {},
    readOnly: false,
    run: () => assert.fail(),
    runMany,
  });
  const calls = ['a/f', 'a/g', 'b/f'].map((path) => ({ id: path, name: 'x', input: { path } }));

  it('refuse a batch in a read-only mode, also one chosen while the batch waits', async () => {
    let isReadOnly = false;
    const asking = batched(async (_, { untimed }) => {
      await untimed(Promise.resolve().then(() => (isReadOnly = true)));
      return assert.fail();
    });
    for (const tool of [asking, batched(() => assert.fail())]) {
      const { runMany } = withReadOnly(tool, () => isReadOnly);
      await assert.rejects(async () => runMany!(calls, toolContext()), Denied);
    }
  });

  it('add nested instructions to the first call of a batch that succeeds below them', async () => {
    const { reader, remove } = scratchWorkspace({ 'a/AGENTS.md': 'Tabs.', 'b/AGENTS.md': 'Cats.' });
    const failure = new Error('No.');
    const tool = batched(async () => [failure, { text: '' }, { text: '' }]);
    const { runMany } = withNestedInstructions(tool, reader, new Map());
    const [first, ...rest] = await runMany!(calls, toolContext()).finally(remove);
    assert.equal(first, failure);
    assert.match(JSON.stringify(rest), /Tabs\..*Cats\./);
  });
});
