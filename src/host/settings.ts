import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Settings } from '../conversation/services';

export function configuration(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration('loupe');
}

/** The editor does not check values. A mistyped rule must fail loudly, not allow everything. */
function read<T>(name: string, isValid: (value: unknown) => value is T): T {
  const value = configuration().get(name);
  if (isValid(value)) return value;
  throw new Error(l10n.t('The setting loupe.{0} is not valid. Correct or remove it.', name));
}

export function secretFiles(): string[] {
  return read('secretFiles', isList);
}

export function readSettings(): Settings {
  return {
    systemPrompt: read('systemPrompt', isText),
    maxSteps: read('maxSteps', (value): value is number => isAmount(value) && value >= 1),
    spendingCap: read('spendingCap', isAmount),
    tools: read('tools', (value) => value === null || isList(value)) ?? undefined,
    edits: read('edits', (value) => value === 'ask' || value === 'auto'),
    commands: { allow: read('commands.allow', isList), deny: read('commands.deny', isList) },
    sandbox: read('sandbox', (value) => value === 'read' || value === 'write' || value === 'off'),
    allowedTools: read('allowedTools', isList),
    allowedHosts: read('web.allow', isList),
    strategy: read('context.strategy', isText),
    otel: {
      endpoint: read('otel.endpoint', isText),
      content: configuration().get('otel.content') === true,
    },
  };
}

export async function addToSetting(name: string, items: string[]): Promise<void> {
  const all = [...new Set([...configuration().get<string[]>(name, []), ...items])];
  await configuration().update(name, all, vscode.ConfigurationTarget.Global);
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}

function isAmount(value: unknown): value is number {
  return typeof value === 'number' && value >= 0;
}

function isList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every(isText);
}
