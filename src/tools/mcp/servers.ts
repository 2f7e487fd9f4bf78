import { isDeepStrictEqual } from 'node:util';
import * as l10n from '@vscode/l10n';
import { clip } from '../../common/clip';
import { within } from '../../common/within';
import type { McpServerConfig } from './config';
import type { ConnectionOptions, McpConnection } from './connection';
import { quoteServerInstructions, type McpTool } from './instructions';
import { nameTools } from './names';
import { toToolOutput } from './result';
import { toPortableSchema } from './schema';

export type { McpServerConfig };

const START_WAIT_MS = 10_000;
/** For one that failed to start, and may be back. */
const RETRY_WAIT_MS = 1_000;
/** Some providers take 128 tools in all. */
const MAX_TOOLS = 100;
const MAX_DESCRIPTION_CHARS = 1_024;

export interface McpOptions extends ConnectionOptions {
  /** The warnings may have changed. */
  onChange: () => void;
  onSignInNeeded?: (server: string) => void;
  startWaitMs?: number;
}

interface Server {
  config: McpServerConfig;
  connection: McpConnection;
  opened: Promise<void>;
  /** Set while a run should wait for it: at first, and after a crash, but not after a bad start. */
  awaited: boolean;
  warning?: string;
}

interface OfferedTool {
  name: string;
  server: string;
  spec: McpConnection['tools'][number];
  connection: McpConnection;
}

/** A window's MCP servers. */
export class McpServers {
  private readonly servers = new Map<string, Server>();
  private readonly retiring = new Set<McpConnection>();
  /** The server of each tool past the limit. */
  private leftOut: string[] = [];
  private disposed = false;

  constructor(private readonly options: McpOptions) {}

  /** Brings the servers in line with `configs`, and gives the tools of those that are ready. */
  async tools(
    configs: Record<string, McpServerConfig>,
    signal: AbortSignal,
    maxResultChars: number,
    allowed?: string[],
  ): Promise<McpTool[]> {
    for (const [name, { config }] of this.servers) {
      if (!isDeepStrictEqual(config, configs[name])) this.remove(name);
    }
    await Promise.all(Object.entries(configs).map((entry) => this.prepare(...entry, signal)));

    const offered = [...this.servers]
      .filter(([, { connection }]) => connection.state === 'ready')
      .flatMap(([server, { connection }]) =>
        connection.tools
          .filter((spec, index, all) => all.findIndex(({ name }) => name === spec.name) === index)
          .map((spec) => ({ server, tool: spec.name, spec, connection })),
      );
    const wanted = nameTools(offered)
      .filter(({ name }) => allowed?.includes(name) ?? true)
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    this.leftOut = wanted.slice(MAX_TOOLS).map(({ server }) => server);
    this.options.onChange();
    return wanted.slice(0, MAX_TOOLS).map((tool) => createTool(tool, maxResultChars));
  }

  /** Stops the server once its calls are answered. A later run may start it anew. */
  remove(name: string): void {
    const connection = this.servers.get(name)?.connection;
    if (!connection) return;
    this.servers.delete(name);
    this.retiring.add(connection);
    void connection.retire().then(() => this.retiring.delete(connection));
    this.options.onChange();
  }

  warnings(): string[] {
    const warnings = [...this.servers.values()].flatMap((server) => server.warning ?? []);
    if (this.leftOut.length === 0) return warnings;
    return [
      ...warnings,
      l10n.t(
        '{0} MCP tools of {1} are left out: the limit is {2}. Remove a server, or list the tools that you need in loupe.tools.',
        this.leftOut.length,
        [...new Set(this.leftOut)].join(', '),
        MAX_TOOLS,
      ),
    ];
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    const current = [...this.servers.values()].map(({ connection }) => connection);
    await Promise.all([...current, ...this.retiring].map((connection) => connection.close()));
  }

  private async prepare(name: string, config: McpServerConfig, signal: AbortSignal): Promise<void> {
    const { McpConnection } = await import('./connection');
    if (this.disposed) return;
    let server = this.servers.get(name);
    if (!server || server.connection.state === 'ended') {
      server = this.start(name, config, McpConnection, server);
      if (!server.awaited) await within(RETRY_WAIT_MS, server.opened, signal);
    }
    if (!server.awaited) return;
    await within(this.options.startWaitMs ?? START_WAIT_MS, server.opened, signal);
    if (server.connection.state !== 'starting' || signal.aborted) return;
    server.awaited = false;
    server.warning = l10n.t('MCP server “{0}” is slow to start. Its tools join a later run.', name);
  }

  private start(
    name: string,
    config: McpServerConfig,
    Kind: typeof McpConnection,
    last?: Server,
  ): Server {
    const { onChange, onSignInNeeded } = this.options;
    const connection = new Kind(config, this.options, (fault, needsSignIn) => {
      if (needsSignIn) onSignInNeeded?.(name);
      server.warning = l10n.t('MCP server “{0}” is not available. {1}', name, fault);
      onChange();
    });
    const opened = connection.open().then(() => {
      server.awaited = connection.state === 'ready';
      if (server.awaited) server.warning = undefined;
      onChange();
    });
    const server: Server = { awaited: true, ...last, config, connection, opened };
    this.servers.set(name, server);
    return server;
  }
}

function createTool({ name, server, spec, connection }: OfferedTool, maxChars: number): McpTool {
  const { schema, restoreNames } = toPortableSchema(spec.inputSchema);
  const { redact } = connection;
  return {
    name,
    description: clip(redact(spec.description || spec.name), MAX_DESCRIPTION_CHARS),
    schema,
    serverInstructions: quoteServerInstructions(server, redact(connection.instructions)),
    // A server's word that a tool only reads is not a permission.
    readOnly: false,
    timeoutMs: Infinity,
    async run(input, { signal }) {
      try {
        const result = await connection.call(spec.name, restoreNames(input), signal);
        return await toToolOutput(result, { maxChars, signal, redact });
      } catch (error) {
        if (!signal.aborted) throw error;
        return { status: 'stopped', text: 'The run was stopped. The MCP server may have acted.' };
      }
    },
  };
}
