import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { WindowMcp } from '../../src/host/mcp/window-mcp';
import { listHeaderVariables } from '../../src/host/secrets';
import { WorkspaceConsent } from '../../src/host/workspace-consent';

describe('MCP configuration in the editor', () => {
  const set = (value: unknown) =>
    vscode.workspace.getConfiguration('loupe').update('mcpServers', value, true);
  after(() => set(undefined));

  it('comes from user settings, with no question asked', async () => {
    const configs = { mine: { command: 'a', args: ['b'], env: { C: 'd' } } };
    await set(configs);
    const consent = new WorkspaceConsent({} as vscode.Memento);
    const options = { environment: () => assert.fail(), onChange() {} };
    const mcp = new WindowMcp({} as vscode.SecretStorage, consent, options);
    assert.deepEqual(await mcp.configs(), { configs, warnings: [] });
  });

  it('names the variables that commands must not inherit', async () => {
    await set({ mine: { url: 'http://127.0.0.1/', headers: { a: 'Bearer ${env:TRACKER_KEY}' } } });
    assert.deepEqual(listHeaderVariables(), ['TRACKER_KEY']);
  });
});
