import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { WorkspaceConsent } from '../../src/host/workspace-consent';

describe('MCP configuration in the editor', () => {
  const set = (value: unknown) =>
    vscode.workspace.getConfiguration('loupe').update('mcpServers', value, true);
  after(() => set(undefined));

  it('comes from user settings, with no question asked', async () => {
    const configs = { mine: { command: 'a', args: ['b'], env: { C: 'd' } } };
    await set(configs);
    assert.deepEqual(await new WorkspaceConsent({} as vscode.Memento).mcpConfigs(), {
      configs,
      warnings: [],
    });
  });
});
