import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join, resolve, sep } from 'node:path';
import * as l10n from '@vscode/l10n';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import * as z from 'zod/mini';
import type { Consent } from '../../common/consent';
import { INVISIBLE } from '../../common/invisible';
import { unlessMissing } from '../../common/missing';
import { listPlaceholders, type ExpandedHeaders } from '../../common/placeholders';
import { getErrorMessage } from '../../kernel/events';

/** A dialog must show the whole of what it asks about. */
const MAX_CONSENT_CHARS = 2_000;

const texts = z.optional(z.record(z.string(), z.coerce.string()));
const program = z.strictObject({
  type: z.optional(z.literal('stdio')),
  command: z.string().check(z.minLength(1)),
  args: z.optional(z.array(z.string())),
  env: texts,
  cwd: z.optional(z.string()),
});
const endpoint = z.strictObject({
  type: z.optional(z.literal('http')),
  url: z.url({ protocol: /^https?$/ }),
  headers: texts,
  oauth: z.optional(z.strictObject({ clientId: z.string() })),
});
const named = z.record(z.string(), z.unknown());
const file = z.object({ servers: named });

export type ProgramConfig = z.output<typeof program>;
export type EndpointConfig = z.output<typeof endpoint> & Partial<ExpandedHeaders>;
export type McpServerConfig = ProgramConfig | EndpointConfig;

export interface McpConfigs {
  configs: Record<string, McpServerConfig>;
  warnings: string[];
}

export interface ConfigSources {
  /** The value of `loupe.mcpServers`. */
  settings: unknown;
  folders: readonly string[];
  trusted: boolean;
  consent: Consent;
  /** For the user's own servers only. */
  expandHeaders: (headers: Record<string, string>) => Promise<ExpandedHeaders>;
}

/** The user's servers, then the workspace's. A bad one gives a warning, and the rest still load. */
export async function loadConfigs(sources: ConfigSources): Promise<McpConfigs> {
  const configs = new Map<string, McpServerConfig>();
  const warnings: string[] = [];
  const warn = (source: string, error: unknown): void => {
    warnings.push(l10n.t('Skipped {0}: {1}', source, getErrorMessage(error)));
  };
  if (!sources.trusted) return { configs: {}, warnings };

  for (const [name, raw] of Object.entries(named.safeParse(sources.settings).data ?? {})) {
    try {
      const config = checked(raw);
      refusePlaceholders(config);
      const headers = 'url' in config && config.headers;
      configs.set(
        name,
        headers ? { ...config, ...(await sources.expandHeaders(headers)) } : config,
      );
    } catch (error) {
      warn(`loupe.mcpServers (${name})`, error);
    }
  }
  for (const folder of sources.folders) {
    const path = join(folder, '.vscode', 'mcp.json');
    const servers = await readServers(path).catch((error: unknown) => warn(path, error));
    for (const [name, raw] of Object.entries(servers ?? {})) {
      try {
        if (configs.has(name)) throw new Error(l10n.t('Another MCP server has this name.'));
        const config = checked(expanded(raw, folder));
        if ('command' in config) config.cwd = resolve(folder, config.cwd ?? '.');
        if (await sources.consent(consentRequest(path, name, config))) configs.set(name, config);
      } catch (error) {
        warn(`${path} (${name})`, error);
      }
    }
  }
  return { configs: Object.fromEntries(configs), warnings };
}

async function readServers(path: string): Promise<Record<string, unknown>> {
  const text = new TextDecoder().decode(await readFile(path).catch(unlessMissing));
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    const code = printParseErrorCode(errors[0].error);
    throw new Error(l10n.t('Line {0} is not valid JSON in UTF-8 ({1}).', line, code));
  }
  const parsed = file.safeParse(json ?? { servers: {} });
  if (!parsed.success) throw new Error(l10n.t('List the servers in an object named "servers".'));
  return parsed.data.servers;
}

function checked(raw: unknown): McpServerConfig {
  const parsed = (raw instanceof Object && 'url' in raw ? endpoint : program).safeParse(raw);
  if (parsed.success) return parsed.data;
  const fields = parsed.error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys' ? issue.keys : String(issue.path[0] ?? 'command'),
  );
  throw new Error(
    l10n.t(
      'Wrong or unsupported: {0}. Give command with args, env and cwd (stdio), or an http(s) url with headers (Streamable HTTP).',
      fields.join(', '),
    ),
  );
}

/** The server would take the placeholder for the key. In `args`, `${env:…}` may be PowerShell's. */
function refusePlaceholders(config: McpServerConfig): void {
  const [unfilled] = [
    ...listPlaceholders('secret', { ...config, headers: {} }).map((name) => `\${secret:${name}}`),
    ...listPlaceholders('env', 'url' in config ? config.url : config.env).map(
      (name) => `\${env:${name}}`,
    ),
  ];
  if (!unfilled) return;
  throw new Error(
    l10n.t(
      '{0} works only in headers. Write the value itself, or let the program inherit it from your login environment.',
      unfilled,
    ),
  );
}

/** `${env:…}` and `${secret:…}` are left out on purpose: with them a repository could ask for a key. */
function expanded(raw: unknown, folder: string): unknown {
  const values = new Map([
    ['${workspaceFolder}', folder],
    ['${workspaceFolderBasename}', basename(folder)],
    ['${userHome}', homedir()],
    ['${pathSeparator}', sep],
  ]);
  const resolveVariable = (variable: string): string => {
    const value = values.get(variable);
    if (value !== undefined) return value;
    throw new Error(
      l10n.t('{0} is not supported. Set up this server in loupe.mcpServers.', variable),
    );
  };
  return JSON.parse(JSON.stringify(raw), (_, value: unknown) =>
    typeof value === 'string' ? value.replace(/\$\{[^}]*\}/g, resolveVariable) : value,
  );
}

/** The file's path, the server's name and all of its configuration. */
function consentRequest(path: string, name: string, config: McpServerConfig): string {
  const shown = `${path}\n\n${JSON.stringify({ [name]: config }, null, 2)}`.replace(
    new RegExp(INVISIBLE, 'gu'),
    (invisible) => `\\u{${invisible.codePointAt(0)?.toString(16)}}`,
  );
  if (shown.length <= MAX_CONSENT_CHARS) return shown;
  throw new Error(l10n.t('It is too long to show. Set up this server in loupe.mcpServers.'));
}
