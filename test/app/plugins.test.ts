import assert from 'node:assert/strict';
import { Plugins } from '../../src/app/plugins';
import type { ToolContext } from '../../src/kernel/tool';

describe('A tool from another extension', () => {
  const offered = (run) => {
    const plugins = new Plugins();
    const spec = { name: 'mine', description: '', schema: { type: 'object' }, run };
    const registration = plugins.addTool(spec);
    const [tool] = plugins.tools(20);
    const context = { signal: new AbortController().signal } as ToolContext;
    return { registration, call: () => tool!.run({}, context) };
  };

  it('gives an object as JSON, and has its error cut like a result', async () => {
    assert.equal((await offered(async () => ({ a: 1 })).call()).text, '{"a":1}');
    const failing = offered(() => Promise.reject(new Error('x'.repeat(99))));
    await assert.rejects(failing.call(), { message: `${'x'.repeat(19)}…` });
  });

  it('does not run once it is withdrawn', async () => {
    const { registration, call } = offered(() => assert.fail('It ran.'));
    registration.dispose();
    await assert.rejects(call(), /withdrawn/);
  });
});
