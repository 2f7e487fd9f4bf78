import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { isRecord } from '../../common/json';

/** A workspace's terminal profile can name any program, and the shell is started without asking. */
export function getShell(): string {
  const isFromWorkspace = inspectTerminalSetting('profiles')?.workspaceValue !== undefined;
  return isFromWorkspace ? (process.env.SHELL ?? '') : vscode.env.shell;
}

function inspectTerminalSetting(name: string) {
  const systems: Record<string, string> = { win32: 'windows', darwin: 'osx' };
  return vscode.workspace
    .getConfiguration(`terminal.integrated.${name}`)
    .inspect(systems[process.platform] ?? 'linux');
}

/** Only the user's: with a variable such as `PATH`, a repository could change what a rule allows. */
export function getVariables(): Record<string, string | undefined> {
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
    if (whole === '${userHome}') return homedir();
    return vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? whole;
  });
}
