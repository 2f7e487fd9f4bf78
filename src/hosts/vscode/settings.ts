import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Settings } from '../../conversation/services';
import { readUserSetting } from './user-settings';

/** The strictest first. */
const SANDBOXES = ['off', 'read', 'write'] as const;

export function configuration(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration('loupe');
}

type Check<T> = (value: unknown) => value is T;

/** The editor does not check values. A mistyped rule must fail loudly, not allow everything. */
function check<T>(name: string, value: unknown, isValid: Check<T>): T {
  if (isValid(value)) return value;
  throw new Error(l10n.t('The setting loupe.{0} is not valid. Correct or remove it.', name));
}

function read<T>(name: string, isValid: Check<T>): T {
  return check(name, readUserSetting(name), isValid);
}

/** For the few settings that a workspace may change. */
function readWithWorkspace<T>(name: string, isValid: Check<T>): T {
  return check(name, configuration().get(name), isValid);
}

/**
 * A remote window ignores local settings of `machine` scope, so a guard has `window` scope and the
 * workspace's value is ignored here. Gives what the user set on each side, or else the default.
 */
function readGuard<T>(name: string, isValid: Check<T>): T[] {
  // Where the editor does not tell the two sides apart, `globalValue` is the one that wins.
  const found: Record<string, unknown> = configuration().inspect(name) ?? {};
  const set = [found.globalValue, found.globalLocalValue].filter((value) => value !== undefined);
  return (set.length > 0 ? set : [found.defaultValue]).map((value) => check(name, value, isValid));
}

export function secretFiles(): string[] {
  return [...new Set(readGuard('secretFiles', isList).flat())];
}

/** A workspace can turn it off, but not on. */
export function sendsEditorContext(): boolean {
  return (
    readWithWorkspace('context.editor', isFlag) && readGuard('context.editor', isFlag)[0] === true
  );
}

export function readSettings(): Settings {
  const caps = readGuard('spendingCap', isAmount).filter((cap) => cap > 0);
  const [tools, ...otherTools] = readGuard(
    'tools',
    (value) => value === null || isList(value),
  ).filter(isList);
  const sandboxes = readGuard('sandbox', (value): value is Settings['sandbox'] =>
    SANDBOXES.some((kind) => kind === value),
  );
  return {
    systemPrompt: (vscode.workspace.isTrusted ? readWithWorkspace : read)('systemPrompt', isText),
    maxSteps: Math.min(
      ...readGuard('maxSteps', (value): value is number => isAmount(value) && value >= 1),
    ),
    spendingCap: caps.length > 0 ? Math.min(...caps) : 0,
    tools: tools?.filter((name) => otherTools.every((list) => list.includes(name))),
    edits: read('edits', (value) => value === 'ask' || value === 'auto'),
    commands: {
      allow: read('commands.allow', isList),
      deny: [...new Set(readGuard('commands.deny', isList).flat())],
    },
    sandbox: SANDBOXES.find((kind) => sandboxes.includes(kind)) ?? 'off',
    allowedTools: read('allowedTools', isList),
    allowedHosts: read('web.allow', isList),
    strategy: readWithWorkspace('context.strategy', isText),
    otel: {
      endpoint: read('otel.endpoint', isText),
      content: readUserSetting('otel.content') === true,
    },
  };
}

export async function addToSetting(name: string, items: string[]): Promise<void> {
  const all = [...new Set([...(readUserSetting<string[]>(name) ?? []), ...items])];
  await configuration().update(name, all, vscode.ConfigurationTarget.Global);
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}

function isFlag(value: unknown): value is boolean {
  return typeof value === 'boolean';
}

function isAmount(value: unknown): value is number {
  return typeof value === 'number' && value >= 0;
}

function isList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every(isText);
}
