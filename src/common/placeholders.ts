import { validateHeaderName, validateHeaderValue } from 'node:http';
import * as l10n from '@vscode/l10n';

const PLACEHOLDER = /\$\{(env|secret):([^}]*)\}/g;
/** Anything shorter is no key, and hiding it would garble ordinary words. */
const MIN_SECRET_CHARS = 4;

export type PlaceholderKind = 'env' | 'secret';
export type ReadPlaceholder = (kind: PlaceholderKind, name: string) => Promise<string | undefined>;

export interface ExpandedHeaders {
  headers: Record<string, string>;
  /** What the placeholders stood for. Pass whatever the server says through `redact` with these. */
  secrets: string[];
}

/**
 * Fills in `${env:NAME}` and `${secret:NAME}`. Only for headers from the user's own settings, never
 * from a repository. No error holds a value.
 */
export async function expandHeaders(
  written: Record<string, string> | undefined,
  read: ReadPlaceholder,
): Promise<ExpandedHeaders> {
  const values = new Map<string, string>();
  for (const [placeholder, kind, name = ''] of findPlaceholders(written)) {
    const value = (await read(kind as PlaceholderKind, name))?.trim();
    if (!value) throw new Error(describeMissing(kind as PlaceholderKind, name));
    values.set(placeholder, value);
  }
  const headers = Object.entries(written ?? {}).map(([name, text]) => {
    const value = text.replace(PLACEHOLDER, (placeholder) => values.get(placeholder) ?? '').trim();
    checkHeader(name, value);
    return [name, value] as const;
  });
  return { headers: Object.fromEntries(headers), secrets: [...values.values()] };
}

/** The names that placeholders of this kind use anywhere in a setting's value. */
export function listPlaceholders(kind: PlaceholderKind, setting: unknown): string[] {
  const found = findPlaceholders(setting).filter((match) => match[1] === kind);
  return [...new Set(found.map(([, , name = '']) => name))];
}

/** Servers quote a refused header in their errors, plainly, in JSON or in an address. */
export function redact(text: string, secrets: readonly string[]): string {
  return secrets
    .filter((secret) => secret.length >= MIN_SECRET_CHARS)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)])
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, '[hidden]'), text);
}

function findPlaceholders(value: unknown): RegExpExecArray[] {
  if (typeof value === 'string') return [...value.matchAll(PLACEHOLDER)];
  return typeof value === 'object' && value ? Object.values(value).flatMap(findPlaceholders) : [];
}

function describeMissing(kind: PlaceholderKind, name: string): string {
  return kind === 'env'
    ? l10n.t('A header needs the variable {0}, and the editor was started without it.', name)
    : l10n.t('A header needs the secret {0}. Run “Loupe: Set a Secret for a Header”.', name);
}

/** `fetch` would refuse the same, but with the value in its message. */
function checkHeader(name: string, value: string): void {
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
  } catch {
    throw new Error(
      l10n.t(
        'The header "{0}" has a line break or another character that HTTP does not allow. Correct its name or value.',
        name,
      ),
    );
  }
}
