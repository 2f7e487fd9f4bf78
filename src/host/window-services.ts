import { join } from 'node:path';
import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { within } from '../common/within';
import { ForcedStop } from '../conversation/forced-stop';
import { Questions } from '../conversation/questions';
import type { Connection, Services } from '../conversation/services';
import { Shelf, workspaceKey } from '../conversation/shelf';
import type { Tool } from '../kernel/tool';
import { Notes } from '../memory/notes';
import type { Recall } from '../memory/recall/recall';
import type { Strategy } from '../memory/strategy';
import { McpServers } from '../tools/mcp/servers';
import { Shell } from '../tools/shell/shell';
import type { Files } from '../workspace/file-writer';
import { Models } from './models/models';
import { Plugins } from './plugins';
import { addToSetting, readSettings } from './settings';
import { WorkspaceConsent } from './workspace-consent';

/** What the conversations of one window share. Making it starts nothing. */
export class WindowServices implements Services {
  private readonly changed = new vscode.EventEmitter<void>();
  /** A question, a background job or a warning has come or gone. */
  readonly onDidChange = this.changed.event;
  private readonly notify = (): void => this.changed.fire();

  readonly plugins = new Plugins();
  readonly questions = new Questions(this.notify);
  readonly models: Models;
  readonly notes: Notes;
  readonly shelf: Shelf;
  readonly shell = new Shell({
    // Just after the editor starts, this is not yet the shell that the user set.
    get program() {
      return vscode.env.shell;
    },
    env: process.env,
    keyVariables: () => this.models.keyVariables(),
    onJobsChange: this.notify,
  });
  readonly ask = this.questions.ask;
  readonly settings = readSettings;
  readonly allow = addToSetting;

  private readonly folder: string;
  private readonly consent: WorkspaceConsent;
  private readonly mcp = new McpServers({
    environment: () => this.shell.environment(),
    onChange: this.notify,
  });
  private mcpWarnings: string[] = [];
  private index?: Recall;

  constructor(context: vscode.ExtensionContext) {
    // Not `storageUri`, which differs between two windows on one folder and is lost when it moves.
    const { workspaceFile, workspaceFolders } = vscode.workspace;
    const saved = workspaceFile?.scheme === 'untitled' ? undefined : workspaceFile;
    const key = workspaceKey((saved ?? workspaceFolders?.[0]?.uri)?.fsPath ?? '');
    this.folder = join(context.globalStorageUri.fsPath, 'workspaces', key);
    this.consent = new WorkspaceConsent(context.globalState);
    this.models = new Models(context);
    this.notes = new Notes(join(this.folder, 'notes.md'));
    this.shelf = new Shelf(this.folder, this);
  }

  get warnings(): string[] {
    return [...this.mcpWarnings, ...this.mcp.warnings()];
  }

  trusted(): boolean {
    return vscode.workspace.isTrusted;
  }

  async files(): Promise<Files> {
    return (await import('./open-reader')).openReader();
  }

  activeProfile(): string | undefined {
    return this.models.active()?.name;
  }

  async connect(name?: string): Promise<Connection> {
    if (!name) return this.models.connect();
    const active = await this.models.profile().catch(() => undefined);
    await this.consent.checkProfile(await this.models.profile(name), active);
    return this.models.connect(name);
  }

  strategy(name: string): Strategy | undefined {
    return this.plugins.memory(name);
  }

  async outsideTools(readOnly: boolean, maxChars: number, signal: AbortSignal): Promise<Tool[]> {
    const registered = this.plugins.tools(maxChars);
    if (readOnly) return registered;
    // A dialog that asks for consent cannot be withdrawn, and Stop must not wait for it.
    const loaded = await within(Infinity, this.consent.mcpConfigs(), signal);
    if (!loaded) return registered;
    this.mcpWarnings = loaded.warnings;
    const { tools: allowed } = this.settings();
    return [...registered, ...(await this.mcp.tools(loaded.configs, signal, maxChars, allowed))];
  }

  async recall(query: string, maxChars: number, signal: AbortSignal): Promise<string> {
    const [index, { chosenEmbedder }] = [await this.recallIndex(), await import('./recall')];
    return index.search(query, { embedder: chosenEmbedder(this.models), signal, maxChars });
  }

  /** Takes a deleted conversation out of what `recall` can find. */
  async forget(id: string): Promise<void> {
    await (await this.recallIndex()).forget(id);
  }

  async dispose(): Promise<void> {
    const reason = new ForcedStop(l10n.t('Stopped when the window closed or reloaded.'));
    const stopping = this.shelf.running.map((conversation) => conversation.stop(reason));
    await Promise.all([...stopping, this.shell.dispose(), this.mcp.dispose()]);
  }

  private async recallIndex(): Promise<Recall> {
    const { openRecall } = await import('./recall');
    return (this.index ??= openRecall(join(this.folder, 'recall'), this.notes, this.shelf.history));
  }
}
