import * as vscode from 'vscode';

/**
 * For a setting that a repository must not set. Its `machine` scope is not enough: the editor checks
 * only a workspace's top-level keys, and so takes `{ "loupe": { "profiles": … } }` from it.
 */
export function readUserSetting<T = unknown>(name: string): T | undefined {
  const found = vscode.workspace.getConfiguration('loupe').inspect<T>(name);
  return found?.globalValue === undefined ? found?.defaultValue : found.globalValue;
}
