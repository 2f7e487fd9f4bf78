import * as vscode from 'vscode';
import type { Project } from '../../../app/project';
import type { Agent } from '../../../agents/agent';
import { findAgent } from '../../../app/messages/send';
import type { Conversation } from '../../../conversation/conversation';
import type { Update } from '../../../conversation/updates';
import { getErrorMessage } from '../../../kernel/events';

const CUSTOMIZATION_FILE = /\/(\.loupe\/|SKILL\.md$|AGENTS\.md$)/;

/** The conversation that the panel shows. The others may go on running out of sight. */
export class ActiveConversation implements vscode.Disposable {
  private readonly switched = new vscode.EventEmitter<void>();
  readonly onDidSwitch = this.switched.event;
  private readonly updated = new vscode.EventEmitter<Update>();
  readonly onDidUpdate = this.updated.event;
  private readonly ended = new vscode.EventEmitter<void>();
  readonly onDidEndRun = this.ended.event;
  private readonly changed = new vscode.EventEmitter<void>();
  /** Any conversation has started or stopped working. */
  readonly onDidChange = this.changed.event;
  private shown?: Conversation;
  private readonly everShown = new WeakSet<Conversation>();
  private readonly resources = vscode.Disposable.from(
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.project.reloadCustomizations()),
    vscode.workspace.onDidSaveTextDocument(
      ({ uri }) =>
        this.shown && CUSTOMIZATION_FILE.test(uri.path) && this.project.reloadCustomizations(),
    ),
  );

  constructor(private readonly project: Project) {
    project.conversations.on('opened', (conversation) => this.listenTo(conversation));
  }

  /** At first, the one that was open last. */
  get current(): Conversation {
    try {
      return (this.shown ??= this.project.conversations.openLast());
    } catch (error) {
      void vscode.window.showErrorMessage(getErrorMessage(error));
      return (this.shown = this.project.conversations.open());
    }
  }

  /** The one chosen by name, if any. */
  get agent(): Agent | undefined {
    return findAgent(this.project, this.current);
  }

  /** Without an id, opens a new conversation. */
  open(id?: string): void {
    this.switchTo(this.project.conversations.open(id));
  }

  switchTo(conversation: Conversation): void {
    if (this.shown) this.everShown.add(this.shown);
    this.shown?.holdQueued();
    this.shown = conversation;
    this.project.conversations.closeAllBut(conversation);
    this.switched.fire();
    this.project.conversations.markLast(conversation);
  }

  hasShown(conversation: Conversation): boolean {
    return conversation === this.shown || this.everShown.has(conversation);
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
      void this.project.reloadCustomizations();
    });
  }
}
