import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { Journals } from '../../changes/journals';
import { Questions } from '../../conversation/questions';
import { ForcedStop } from '../../conversation/run/ending';
import type { Services } from '../../conversation/services';
import { ConversationStore } from '../../conversation/store/store';
import { StorageFolders } from '../../conversation/store/storage-folders';
import type { Tool } from '../../kernel/tool';
import type { Strategy } from '../../memory/compaction/strategy';
import { Notes } from '../../memory/notes';
import type { Recall } from '../../memory/recall/recall';
import type { Connection } from '../../providers/connection';
import type { Shell } from '../../tools/shell/shell';
import { openFiles } from './editor/open-files';
import { WindowMcp } from './mcp/window-mcp';
import { Models } from './models/models';
import { Plugins } from './plugins';
import { chosenEmbedder, openRecall } from './recall';
import { listHeaderVariables, resolveTraceHeaders } from './secrets';
import { addToSetting, readSettings } from './settings';
import { createShell } from './shell/create-shell';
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
  readonly journals: Journals;
  readonly conversations: ConversationStore;
  readonly shell: Shell;
  readonly ask = this.questions.ask;
  readonly settings = readSettings;
  readonly allow = addToSetting;
  readonly files = openFiles;

  private readonly folder: string;
  private readonly consent: WorkspaceConsent;
  readonly mcp: WindowMcp;
  readonly traceHeaders: () => Promise<Record<string, string>>;
  private readonly index: Recall;

  constructor(context: vscode.ExtensionContext) {
    // Not `storageUri`, which differs between two windows on one folder and is lost when it moves.
    const { workspaceFile } = vscode.workspace;
    const saved = workspaceFile?.scheme === 'untitled' ? undefined : workspaceFile;
    const listFolders = () => vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
    const root = join(context.globalStorageUri.fsPath, 'workspaces');
    const storageFolders = new StorageFolders(
      root,
      saved?.fsPath ?? listFolders()[0] ?? '',
      listFolders,
    );
    const toNotes = (storage: string) => join(storage, 'notes.md');
    this.folder = storageFolders.own;
    this.consent = new WorkspaceConsent(context.globalState);
    this.mcp = new WindowMcp(context.secrets, this.consent, {
      environment: () => this.shell.environment(),
      onChange: this.notify,
    });
    this.traceHeaders = () => resolveTraceHeaders(context.secrets);
    this.journals = new Journals(join(context.globalStorageUri.fsPath, 'changes'), {
      listOldFolders: () =>
        storageFolders.listRelated().map((storage) => join(storage, 'conversations')),
    });
    this.models = new Models(context);
    this.shell = createShell(context.globalState, {
      keyVariables: () => [...this.models.keyVariables(), ...listHeaderVariables()],
      onJobsChange: this.notify,
    });
    this.notes = new Notes(toNotes(this.folder), () =>
      storageFolders.listRelated().slice(1).map(toNotes).filter(existsSync),
    );
    this.conversations = new ConversationStore(this.folder, this, storageFolders);
    this.index = openRecall(join(this.folder, 'recall'), this.notes, this.conversations.history);
  }

  get warnings(): string[] {
    return this.mcp.warnings;
  }

  trusted(): boolean {
    return vscode.workspace.isTrusted;
  }

  activeProfile(): string | undefined {
    return this.models.active()?.name;
  }

  async connect(name?: string): Promise<Connection> {
    if (!name) return this.models.connect();
    await this.consent.checkProfile(this.models.profile(name), this.models.activeIfValid());
    return this.models.connect(name);
  }

  strategy(name: string): Strategy | undefined {
    return this.plugins.memory(name);
  }

  async outsideTools(readOnly: boolean, maxChars: number, signal: AbortSignal): Promise<Tool[]> {
    const registered = this.plugins.tools(maxChars);
    if (readOnly) return registered;
    return [...registered, ...(await this.mcp.tools(maxChars, signal, this.settings().tools))];
  }

  recall(query: string, maxChars: number, signal: AbortSignal): Promise<string> {
    return this.index.search(query, { embedder: chosenEmbedder(this.models), signal, maxChars });
  }

  /** Takes a deleted conversation out of what `recall` can find. */
  forget(id: string): Promise<void> {
    return this.index.forget(id);
  }

  async dispose(): Promise<void> {
    const reason = new ForcedStop(l10n.t('Stopped when the window closed or reloaded.'));
    const stopping = this.conversations.running.map((conversation) => conversation.stop(reason));
    await Promise.all([...stopping, this.shell.dispose(), this.mcp.dispose()]);
  }
}
