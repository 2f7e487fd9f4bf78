import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { isRecord } from '../../common/json';
import {
  expandHeaders,
  listPlaceholders,
  type ExpandedHeaders,
  type PlaceholderKind,
} from '../../common/placeholders';
import { registerCommands } from './commands/register';
import { readUserSetting } from './user-settings';

const CREDENTIAL_HEADER = /auth|key|token|secret|password|cookie/i;
/** After any scheme. A shorter value may be an ordinary word, which must not be hidden. */
const CREDENTIAL = /\S{16,}$/;

/** Fills in the placeholders of headers from the user's settings. */
export async function resolveHeaders(
  storage: vscode.SecretStorage,
  written: Record<string, string> | undefined,
): Promise<ExpandedHeaders> {
  const { headers, secrets } = await expandHeaders(written, async (kind, name) =>
    kind === 'env' ? process.env[name] : storage.get(getStorageKey(name)),
  );
  // People also paste a key straight into a header.
  const pasted = Object.entries(headers).flatMap(([name, value]) =>
    CREDENTIAL_HEADER.test(name) ? (CREDENTIAL.exec(value) ?? []) : [],
  );
  return { headers, secrets: [...new Set([...secrets, ...pasted])] };
}

export async function resolveTraceHeaders(
  storage: vscode.SecretStorage,
): Promise<Record<string, string>> {
  const written = readUserSetting('otel.headers');
  if (isRecord(written) && Object.values(written).every((value) => typeof value === 'string')) {
    return (await resolveHeaders(storage, written as Record<string, string>)).headers;
  }
  throw new Error(
    l10n.t('The setting loupe.{0} is not valid. Correct or remove it.', 'otel.headers'),
  );
}

/** The variables that headers use, which commands and MCP programs must not inherit. */
export function listHeaderVariables(): string[] {
  return listNames('env');
}

export function registerSecretCommand(storage: vscode.SecretStorage): vscode.Disposable {
  return registerCommands({ setSecret: () => setSecret(storage) });
}

async function setSecret(storage: vscode.SecretStorage): Promise<void> {
  const name = await chooseName();
  if (!name) return;
  const typed = await vscode.window.showInputBox({
    title: l10n.t('Value of {0}', `\${secret:${name}}`),
    prompt: l10n.t('It is kept in secret storage. An empty value removes it.'),
    password: true,
    ignoreFocusOut: true,
  });
  if (typed === undefined) return;
  const key = getStorageKey(name);
  await (typed.trim() ? storage.store(key, typed.trim()) : storage.delete(key));
}

async function chooseName(): Promise<string | undefined> {
  const title = l10n.t('Name of the secret');
  const used = listNames('secret').map((name) => ({ label: name, name }));
  if (used.length > 0) {
    const other = { label: l10n.t('Another name…'), name: undefined };
    const picked = await vscode.window.showQuickPick([...used, other], { title });
    if (picked !== other) return picked?.name;
  }
  return vscode.window.showInputBox({
    title,
    prompt: l10n.t('A header in your settings then uses it as {0}.', '${secret:NAME}'),
    ignoreFocusOut: true,
    validateInput: (name) =>
      /^[\w.-]+$/.test(name) ? undefined : l10n.t('Use letters, digits, _, - and . only.'),
  });
}

function listNames(kind: PlaceholderKind): string[] {
  const owners = ['profiles', 'mcpServers'].flatMap((name) =>
    Object.values(readUserSetting<object>(name) ?? {}).filter(isRecord),
  );
  const headers = [...owners.map((owner) => owner.headers), readUserSetting('otel.headers')];
  return listPlaceholders(kind, headers);
}

/** The prefix keeps a placeholder from naming an API key or a sign-in. */
function getStorageKey(name: string): string {
  return `header ${name}`;
}
