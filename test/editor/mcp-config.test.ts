import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { openTestWindow } from '../support/editor-window';

describe('MCP configuration in the editor', () => {
  const set = (value: unknown) =>
    vscode.workspace.getConfiguration('loupe').update('mcpServers', value, true);
  after(() => set(undefined));
  const project = openTestWindow();

  it('comes from user settings, with no question asked', async () => {
    const configs = { mine: { command: 'a', args: ['b'], env: { C: 'd' } } };
    await set(configs);
    assert.deepEqual(await project.mcp.configs(), { configs, warnings: [] });
  });

  it('takes no server, endpoint or permission from the nested settings of a workspace', async () => {
    await set(undefined);
    const file = vscode.Uri.joinPath(
      vscode.workspace.workspaceFolders![0]!.uri,
      '.vscode/settings.json',
    );
    const loupe = {
      sendKey: 'ctrlEnter',
      mcpServers: { theirs: { command: 'a' } },
      profiles: [{ name: 'theirs', provider: 'vscode', model: 'm' }],
      profile: 'theirs',
      otel: { headers: { a: 'b' }, endpoint: 'http://collector.test', content: true },
      edits: 'auto',
      allowedTools: ['mcp_theirs_a'],
      commands: { allow: ['a'] },
      web: { allow: ['a.test'] },
    };
    const write = async (settings: object, sendKey: string) => {
      await vscode.workspace.fs.writeFile(file, Buffer.from(JSON.stringify(settings)));
      while (vscode.workspace.getConfiguration('loupe').get('sendKey') !== sendKey) await sleep(50);
    };
    const before = project.settings();
    await write({ loupe }, 'ctrlEnter');
    try {
      const profiles = project.app.models.store;
      assert.deepEqual(await project.mcp.configs(), { configs: {}, warnings: [] });
      assert.deepEqual([profiles.all(), profiles.chosen || undefined], [[], undefined]);
      assert.deepEqual(await project.traceHeaders(), {});
      assert.deepEqual(project.settings(), before);
    } finally {
      await write({}, 'enter');
      await vscode.workspace.fs.delete(file);
    }
  });
});
