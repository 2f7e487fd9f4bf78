import * as vscode from 'vscode';
import type { Agent } from '../../../agents/agent';
import { loadCustomizations } from '../../../agents/load-customizations';
import { noCustomizations } from '../../../agents/customizations';
import type { Conversation } from '../../../conversation/conversation';
import type { ConversationStore } from '../../../conversation/store/store';
import type { Update } from '../../../conversation/updates';
import { getErrorMessage } from '../../../kernel/events';
import { openFiles } from '../editor/open-files';

const PROJECT_FILE = /\/(\.loupe\/|SKILL\.md$|AGENTS\.md$)/;

/** The conversation that the panel shows. The others may go on running out of sight. */
export class ActiveConversation implements vscode.Disposable {
  /** The agents and skills on offer. */
  customizations = noCustomizations();
  private readonly switched = new vscode.EventEmitter<void>();
  readonly onDidSwitch = this.switched.event;
  private readonly updated = new vscode.EventEmitter<Update>();
  readonly onDidUpdate = this.updated.event;
  private readonly ended = new vscode.EventEmitter<void>();
  readonly onDidEndRun = this.ended.event;
  private readonly changed = new vscode.EventEmitter<void>();
  /** Any conversation has started or stopped working, or the project was read again. */
  readonly onDidChange = this.changed.event;
  private shown?: Conversation;
  private readonly everShown = new WeakSet<Conversation>();
  private readonly resources = vscode.Disposable.from(
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.reloadProject()),
    vscode.workspace.onDidSaveTextDocument(
      ({ uri }) => this.shown && PROJECT_FILE.test(uri.path) && this.reloadProject(),
    ),
  );

  constructor(private readonly conversations: ConversationStore) {
    conversations.on('opened', (conversation) => this.listenTo(conversation));
  }

  /** At first, the one that was open last. */
  get current(): Conversation {
    try {
      return (this.shown ??= this.conversations.openLast());
    } catch (error) {
      void vscode.window.showErrorMessage(getErrorMessage(error));
      return (this.shown = this.conversations.open());
    }
  }

  /** The one chosen by name, if any. */
  get agent(): Agent | undefined {
    return this.customizations.agents.find(({ name }) => name === this.current.state.agent);
  }

  /** Without an id, opens a new conversation. */
  open(id?: string): void {
    this.switchTo(this.conversations.open(id));
  }

  switchTo(conversation: Conversation): void {
    if (this.shown) this.everShown.add(this.shown);
    this.shown?.holdQueued();
    this.shown = conversation;
    this.conversations.closeAllBut(conversation);
    this.switched.fire();
    this.conversations.markLast(conversation);
  }

  hasShown(conversation: Conversation): boolean {
    return conversation === this.shown || this.everShown.has(conversation);
  }

  async reloadProject(): Promise<void> {
    if (!vscode.workspace.isTrusted) return;
    try {
      this.customizations = await loadCustomizations(openFiles().reader);
    } catch {
      // A run reports a setting that is not valid.
      this.customizations = noCustomizations();
    }
    this.changed.fire();
  }

  dispose(): void {
    this.resources.dispose();
  }

  private listenTo(conversation: Conversation): void {
    conversation.on('update', (update) => conversation === this.shown && this.updated.fire(update));
    conversation.on('change', () => {
      this.changed.fire();
      if (conversation.fault) void vscode.window.showErrorMessage(conversation.fault);
      if (conversation !== this.shown || conversation.running) return;
      this.ended.fire();
      void this.reloadProject();
    });
  }
}
