import * as vscode from 'vscode';
import { coalesce } from '../../../conversation/updates';
import type { Attachment, FromPanel, ToPanel, Update } from '../../../protocol';
import { loadPage } from './page';

const BATCH_MS = 30;

/** The webview and the line to it. It holds no state: a hidden page is rebuilt when it returns. */
export class View implements vscode.WebviewViewProvider {
  static readonly id = 'loupe.chat';
  private readonly received = new vscode.EventEmitter<FromPanel>();
  readonly onMessage = this.received.event;
  private readonly visibility = new vscode.EventEmitter<void>();
  readonly onDidChangeVisibility = this.visibility.event;

  private view?: vscode.WebviewView;
  private listening = false;

  private waiting: (() => void)[] = [];
  private batch: Update[] = [];

  constructor(private readonly dist: vscode.Uri) {}

  get visible(): boolean {
    return this.view?.visible ?? false;
  }

  set badge(badge: vscode.ViewBadge) {
    if (this.view && (this.view.badge?.value ?? 0) !== badge.value) this.view.badge = badge;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    const { webview } = view;
    loadPage(webview, this.dist, 'panel');
    webview.onDidReceiveMessage((message: FromPanel) => {
      if (message.type === 'ready') this.listening = true;
      this.received.fire(message);
      if (message.type === 'ready') for (const resume of this.waiting.splice(0)) resume();
    });
    view.onDidChangeVisibility(() => {
      this.listening &&= view.visible;
      this.visibility.fire();
    });
    view.onDidDispose(() => {
      if (this.view === view) [this.view, this.listening] = [undefined, false];
      this.visibility.fire();
    });
    this.visibility.fire();
  }

  /** Resolves once the page can take messages. */
  async reveal(preserveFocus = false): Promise<void> {
    await vscode.commands.executeCommand(`${View.id}.focus`, { preserveFocus });
    if (!this.listening) await new Promise<void>((resume) => this.waiting.push(resume));
  }

  /** Adds chips to the input and gives it the focus. It sends nothing. */
  async attach(attachments: Attachment[]): Promise<void> {
    await this.reveal();
    if (attachments.length) this.post({ type: 'attach', attachments });
    this.post({ type: 'focus' });
  }

  post(message: ToPanel): void {
    // A new transcript already holds whatever was waiting.
    const updates = this.batch.splice(0);
    if (!this.listening) return;
    if (updates.length && message.type !== 'show') this.post({ type: 'updates', updates });

    void this.view?.webview.postMessage(message);
  }

  /** Streams in batches, so that a fast model cannot flood the page. */
  stream(update: Update): void {
    if (!this.listening) return;
    if (!this.batch.length) setTimeout(() => this.flush(), BATCH_MS);
    coalesce(this.batch, update);
  }

  private flush(): void {
    if (this.batch.length) this.post({ type: 'updates', updates: this.batch.splice(0) });
  }
}
