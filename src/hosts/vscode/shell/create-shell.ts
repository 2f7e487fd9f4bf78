import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { isRecord } from '../../../common/json';
import { Shell, type ShellOptions } from '../../../tools/shell/shell';
import { secretFiles } from '../settings';

const TOLD_KEY = 'toldOfMissingSandbox';

/** The window's shell. Making it starts nothing. */
export function createShell(
  memento: vscode.Memento,
  options: Pick<ShellOptions, 'keyVariables' | 'onJobsChange'>,
): Shell {
  return new Shell({
    ...options,
    // Just after the editor starts, this is not yet the shell that the user set.
    get program() {
      return readShell();
    },
    env: process.env,
    terminalVariables: readTerminalVariables,
    roots: listRoots,
    secretFiles,
    onNoSandbox(advice) {
      if (memento.get(TOLD_KEY) === advice) return;
      void memento.update(TOLD_KEY, advice);
      void vscode.window.showInformationMessage(advice);
    },
  });
}

/** A workspace's terminal profile can name any program, and the shell is started without asking. */
function readShell(): string {
  const isFromWorkspace = inspectTerminalSetting('profiles')?.workspaceValue !== undefined;
  return isFromWorkspace ? (process.env.SHELL ?? '') : vscode.env.shell;
}

function inspectTerminalSetting(name: string) {
  const systems: Record<string, string> = { win32: 'windows', darwin: 'osx' };
  return vscode.workspace
    .getConfiguration(`terminal.integrated.${name}`)
    .inspect(systems[process.platform] ?? 'linux');
}

function listRoots(): string[] {
  const folders = vscode.workspace.workspaceFolders ?? [];
  return folders.filter(({ uri }) => uri.scheme === 'file').map(({ uri }) => uri.fsPath);
}

/** Only the user's: with a variable such as `PATH`, a repository could change what a rule allows. */
function readTerminalVariables(): Record<string, string | undefined> {
  const setting = inspectTerminalSetting('env')?.globalValue;
  return Object.fromEntries(
    Object.entries(isRecord(setting) ? setting : {}).map(([name, value]) => [
      name,
      typeof value === 'string' ? substitute(value) : undefined,
    ]),
  );
}

function substitute(value: string): string {
  return value.replace(/\$\{(?:env:(\w+)|workspaceFolder|userHome)\}/g, (whole, name?: string) => {
    if (name) return process.env[name] ?? '';
    return whole === '${userHome}' ? homedir() : (listRoots()[0] ?? whole);
  });
}
