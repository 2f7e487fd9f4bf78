import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { within } from '../../../common/within';
import type { Tool } from '../../../kernel/tool';
import { loadConfigs, type McpConfigs } from '../../../tools/mcp/config';
import { McpServers, type McpOptions } from '../../../tools/mcp/servers';
import { SignInStore } from '../../../tools/mcp/sign-in-store';
import { resolveHeaders } from '../secrets';
import { readUserSetting } from '../user-settings';
import { listFolders, type WorkspaceConsent } from '../workspace-consent';

/** The MCP servers of the settings and the workspace. Making it starts nothing. */
export class WindowMcp {
  readonly signIns: SignInStore;
  private readonly servers: McpServers;
  private configWarnings: string[] = [];
  /** Each run tries a server again, and must not bring the same offer again. */
  private readonly offeredSignIn = new Set<string>();

  constructor(
    private readonly secrets: vscode.SecretStorage,
    private readonly consent: WorkspaceConsent,
    options: Pick<McpOptions, 'environment' | 'onChange'>,
  ) {
    this.signIns = new SignInStore(secrets);
    this.servers = new McpServers({
      ...options,
      signIns: this.signIns,
      onSignInNeeded: (name) => void this.offerSignIn(name),
    });
  }

  get warnings(): string[] {
    return [...this.configWarnings, ...this.servers.warnings()];
  }

  configs(): Promise<McpConfigs> {
    return loadConfigs({
      settings: readUserSetting('mcpServers'),
      folders: listFolders(),
      trusted: vscode.workspace.isTrusted,
      consent: this.consent.toServer,
      expandHeaders: (headers) => resolveHeaders(this.secrets, headers),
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

  private async offerSignIn(name: string): Promise<void> {
    if (this.offeredSignIn.has(name)) return;
    this.offeredSignIn.add(name);
    const message = l10n.t('MCP server “{0}” needs you to sign in.', name);
    if (await vscode.window.showInformationMessage(withoutLinks(message), l10n.t('Sign In'))) {
      await vscode.commands.executeCommand('loupe.signInMcp', name);
    }
  }
}

/** A notification makes a link, even to a command, of `[a](b)` in a server's name or words. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', '] (');
}
