import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { WindowMcp } from '../../src/hosts/vscode/mcp/window-mcp';
import { ProfileStore } from '../../src/hosts/vscode/models/profile-store';
import {
  listHeaderVariables,
  resolveHeaders,
  resolveTraceHeaders,
} from '../../src/hosts/vscode/secrets';
import { readSettings } from '../../src/hosts/vscode/settings';
import { WorkspaceConsent } from '../../src/hosts/vscode/workspace-consent';

describe('MCP configuration in the editor', () => {
  const set = (value: unknown) =>
    vscode.workspace.getConfiguration('loupe').update('mcpServers', value, true);
  after(() => set(undefined));
  const openMcp = () =>
    new WindowMcp({} as vscode.SecretStorage, new WorkspaceConsent({} as vscode.Memento), {
      environment: () => assert.fail(),
      onChange() {},
    });

  it('comes from user settings, with no question asked', async () => {
    const configs = { mine: { command: 'a', args: ['b'], env: { C: 'd' } } };
    await set(configs);
    assert.deepEqual(await openMcp().configs(), { configs, warnings: [] });
  });

  it('names the variables that commands must not inherit', async () => {
    await set({
      mine: { url: 'http://127.0.0.1/', headers: { a: 'Bearer ${env:TRACKER_KEY}' } },
      program: { command: 'pwsh', args: ['${env:PATH}'] },
    });
    assert.deepEqual(listHeaderVariables(), ['TRACKER_KEY']);
  });

  it('treats a key that is pasted into a header as a secret', async () => {
    const key = 'pasted-0123456789abcdef';
    const headers = { Authorization: `Bearer ${key}`, 'X-Auth-Type': 'basic', 'X-Team': `t${key}` };
    assert.deepEqual((await resolveHeaders({} as vscode.SecretStorage, headers)).secrets, [key]);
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
    const before = readSettings();
    await write({ loupe }, 'ctrlEnter');
    try {
      const secrets = {} as vscode.SecretStorage;
      const profiles = new ProfileStore(secrets);
      assert.deepEqual(await openMcp().configs(), { configs: {}, warnings: [] });
      assert.deepEqual([profiles.all(), profiles.chosen || undefined], [[], undefined]);
      assert.deepEqual(await resolveTraceHeaders(secrets), {});
      assert.deepEqual(readSettings(), before);
    } finally {
      await write({}, 'enter');
      await vscode.workspace.fs.delete(file);
    }
  });
});
