import { within } from '../common/within';
import type { Tool } from '../kernel/tool';
import { loadConfigs, type McpConfigs } from '../tools/mcp/config';
import { McpServers, type McpOptions } from '../tools/mcp/servers';
import { SignInStore } from '../tools/mcp/sign-in-store';
import type { Shared } from './shared';

interface Options extends Required<
  Pick<McpOptions, 'environment' | 'onChange' | 'onSignInNeeded'>
> {
  listFolders(): string[];
  isTrusted(): boolean;
}

/** The MCP servers of the settings and of one project. Making it starts nothing. */
export class ProjectMcp {
  readonly signIns: SignInStore;
  private readonly servers: McpServers;
  private configWarnings: string[] = [];
  /** Each run tries a server again, and must not bring the same offer again. */
  private readonly offeredSignIn = new Set<string>();

  constructor(
    private readonly app: Shared,
    private readonly options: Options,
  ) {
    this.signIns = new SignInStore(app.host.secrets);
    this.servers = new McpServers({
      ...options,
      signIns: this.signIns,
      onSignInNeeded: (name) => {
        if (!this.offeredSignIn.has(name)) options.onSignInNeeded(name);
        this.offeredSignIn.add(name);
      },
    });
  }

  get warnings(): string[] {
    return [...this.configWarnings, ...this.servers.warnings()];
  }

  configs(): Promise<McpConfigs> {
    return loadConfigs({
      settings: this.app.configuration.get('mcpServers'),
      folders: this.options.listFolders(),
      trusted: this.options.isTrusted(),
      consent: this.app.consent.toServer,
      expandHeaders: (headers) => this.app.headers.resolve(headers),
    });
  }

  async tools(maxChars: number, signal: AbortSignal, allowed?: string[]): Promise<Tool[]> {
    // A dialog that asks for consent cannot be withdrawn, and Stop must not wait for it.
    const loaded = await within(Infinity, this.configs(), signal);
    if (!loaded) return [];
    this.configWarnings = loaded.warnings;
    return this.servers.tools(loaded.configs, signal, maxChars, allowed);
  }

  /** After a sign-in or sign-out. The next run connects anew. */
  disconnect(name: string): void {
    this.offeredSignIn.delete(name);
    this.servers.remove(name);
  }

  dispose(): Promise<void> {
    return this.servers.dispose();
  }
}
