import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { createApp } from '../../app/app';
import type { Host, SettingsStore } from '../../app/host';
import type { Project } from '../../app/project';
import { createEditor } from './editor/editor-text';
import { mixesEncodings } from './editor/file-settings';
import { createLanguageService } from './editor/language/language-service';
import { editorModels } from './models/editor-model';
import { getShell, getVariables } from './terminal-settings';

type Context = Pick<vscode.ExtensionContext, 'globalStorageUri' | 'globalState' | 'secrets'>;

/** A window is one project, whose folders and trust may change while it is open. */
export function openWindow(
  context: Context,
  wasTerminalBusy?: (since: number) => boolean,
): Project {
  const { workspace } = vscode;
  const saved =
    workspace.workspaceFile?.scheme === 'untitled' ? undefined : workspace.workspaceFile;
  const editor = createEditor();
  return createApp(createHost(context)).open({
    get roots() {
      const folders = (workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
      return folders.map(({ name, uri }) => ({ name, path: uri.fsPath }));
    },
    get isTrusted() {
      return workspace.isTrusted;
    },
    storedAs: (saved ?? workspace.workspaceFolders?.[0]?.uri)?.fsPath,
    editor,
    wasTerminalBusy,
    language: createLanguageService(),
    mixesEncodings,
  });
}

/** A notification makes a link, even to a command, of `[a](b)` in a name or a server's words. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', '] (');
}

function createHost(context: Context): Host {
  const { window } = vscode;
  return {
    // Not `storageUri`, which differs between two windows on one folder and is lost when it moves.
    storage: context.globalStorageUri.fsPath,
    settings,
    secrets: context.secrets,
    state: context.globalState,
    env: process.env,
    async consent(question, detail) {
      const allow = l10n.t('Allow');
      return allow === (await window.showWarningMessage(question, { modal: true, detail }, allow));
    },
    notify(level, text) {
      if (level === 'info') void window.showInformationMessage(withoutLinks(text));
      else void window.showWarningMessage(withoutLinks(text));
    },
    terminal: { getShell, getVariables },
    appRoot: vscode.env.appRoot,
    models: editorModels,
  };
}

/**
 * The values are kept apart, since `machine` scope does not keep a repository out: the editor checks
 * only a workspace's top-level keys, and so takes `{ "loupe": { "profiles": … } }` from it.
 */
const settings: SettingsStore = {
  read(name) {
    const found: Record<string, unknown> =
      vscode.workspace.getConfiguration('loupe').inspect(name) ?? {};
    // Where the editor does not tell the two sides apart, `globalValue` is the one that wins.
    return {
      user: found.globalValue,
      local: found.globalLocalValue,
      workspace: found.workspaceValue,
    };
  },
  write: (name, value) =>
    vscode.workspace
      .getConfiguration('loupe')
      .update(name, value, vscode.ConfigurationTarget.Global),
};
