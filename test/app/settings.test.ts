import assert from 'node:assert/strict';
import { contributes } from '../../package.json';
import { createApp } from '../../src/app/app';
import { SETTINGS } from '../../src/app/settings-schema';
import { createTestHost } from '../support/host';

describe('Settings', () => {
  let host, app;
  beforeEach(() => void (app = createApp((host = createTestHost()))));
  afterEach(() => host.remove());

  it('are declared in package.json with the same names, defaults, scopes and choices', () => {
    const declared = Object.entries<Record<string, unknown>>(contributes.configuration.properties);
    assert.deepEqual(
      Object.fromEntries(declared.map(([name, it]) => [name, [it.default, it.scope]])),
      Object.fromEntries(
        Object.entries(SETTINGS).map(([name, it]) => [`loupe.${name}`, [it.default, it.scope]]),
      ),
    );
    for (const [name, it] of declared) {
      const { schema } = SETTINGS[name.slice('loupe.'.length)];
      for (const value of [it.default, ...((it.enum as string[]) ?? [])])
        assert.deepEqual(schema.parse(value), value, name);
    }
  });

  it('take the stricter of a guard’s local and remote values, and none from the workspace', () => {
    const user = { maxSteps: 9, spendingCap: 0, tools: ['a', 'b'], sandbox: 'write' };
    Object.assign(host.user, user, { 'commands.deny': ['x'] });
    const local = { maxSteps: 20, spendingCap: 2, tools: ['b', 'c'], sandbox: 'read' };
    Object.assign(host.local, local, { 'commands.deny': ['y'] });
    Object.assign(host.workspace, { maxSteps: 1, edits: 'auto', 'commands.allow': ['rm'] });
    const { maxSteps, spendingCap, tools, sandbox, commands, edits } =
      app.configuration.forRun(true);
    assert.deepEqual(
      [maxSteps, spendingCap, tools, sandbox, commands, edits],
      [9, 2, ['b'], 'read', { allow: [], deny: ['x', 'y'] }, 'ask'],
    );
  });

  it('let a trusted workspace set the prompt, and any turn the editor’s context off but not on', () => {
    Object.assign(host.workspace, { systemPrompt: 'Theirs', 'context.editor': false });
    const prompts = [true, false].map(
      (isTrusted) => app.configuration.forRun(isTrusted).systemPrompt,
    );
    assert.deepEqual([prompts, app.configuration.get('context.editor')], [['Theirs', ''], false]);
    [host.user['context.editor'], host.workspace['context.editor']] = [false, true];
    assert.equal(app.configuration.get('context.editor'), false);
  });

  it('refuse a value that is not valid, by its name', () => {
    host.user['commands.deny'] = 'rm';
    assert.throws(() => app.configuration.forRun(true), /loupe\.commands\.deny is not valid/);
  });

  it('names the variables that commands must not inherit', () => {
    host.user.mcpServers = {
      mine: { url: 'http://127.0.0.1/', headers: { a: 'Bearer ${env:TRACKER_KEY}' } },
      program: { command: 'pwsh', args: ['${env:PATH}'] },
    };
    assert.deepEqual(app.headers.listNames('env'), ['TRACKER_KEY']);
  });

  it('treats a key that is pasted into a header as a secret', async () => {
    const key = 'pasted-0123456789abcdef';
    const headers = { Authorization: `Bearer ${key}`, 'X-Auth-Type': 'basic', 'X-Team': `t${key}` };
    assert.deepEqual((await app.headers.resolve(headers)).secrets, [key]);
  });
});
