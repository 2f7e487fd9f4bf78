import * as vscode from 'vscode';
import type { Agent } from '../../agents/agent';
import { emptyProject } from '../../agents/project';
import type { Conversation } from '../../conversation/conversation';
import { detailsOf } from '../../conversation/totals';
import { messageOf } from '../../kernel/events';
import {
  lastRunIn,
  type Attachment,
  type Entry,
  type FromPanel,
  type Page,
  type Status,
  type ToPanel,
  type Update,
} from '../../protocol';
import { Review } from '../review/review';
import type { WindowServices } from '../window-services';
import { statusOf } from './status';
import type { View } from './view';

const ENTRIES_PER_PAGE = 200;
const FOLLOW_ELSEWHERE_MS = 1_000;
const PROJECT_FILE = /\/(\.loupe\/|SKILL\.md$|AGENTS\.md$)/;

/** Keeps the view showing one conversation. The others may go on running out of sight. */
export class Chat implements vscode.Disposable {
  readonly review = new Review(() => {
    const { current } = this;
    return {
      journal: current.journal,
      running: current.running,
      elsewhere: current.log.elsewhere,
      tell: (news) => current.tell(news),
      notice: (text) => current.notice(text),
    };
  });
  project = emptyProject();
  private readonly changed = new vscode.EventEmitter<void>();
  /** The status may be different now. */
  readonly onDidChange = this.changed.event;
  private shown?: Conversation;
  private readonly left = new WeakSet<Conversation>();
  /** The id of the conversation that edited last, until the user opens another that can undo. */
  private lastEditor?: string;
  private statusDue = false;
  private following?: NodeJS.Timeout;
  private readonly resources: vscode.Disposable;

  constructor(
    readonly services: WindowServices,
    readonly view: View,
  ) {
    const changed = () => this.statusChanged();
    services.shelf.on('opened', (conversation) => this.listenTo(conversation));
    view.firstMessages = () => [this.latest(), { type: 'status', status: this.status() }];
    this.resources = vscode.Disposable.from(
      this.review,
      this.review.onDidChange(changed),
      services.onDidChange(() => {
        if (!services.questions.waiting.length) this.review.closePreviews();
        changed();
      }),
      vscode.workspace.onDidChangeConfiguration(
        (e) => e.affectsConfiguration('loupe') && changed(),
      ),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.reloadProject()),
      vscode.workspace.onDidSaveTextDocument(
        ({ uri }) => PROJECT_FILE.test(uri.path) && this.reloadProject(),
      ),
      vscode.window.onDidChangeWindowState(({ focused }) => {
        if (!focused || !this.shown) return;
        this.catchUp();
        // Keeping changes in another window leaves no trace in the log.
        void this.review.refresh();
      }),
    );
  }

  /** At first, the one that was open last. */
  get current(): Conversation {
    const { shelf } = this.services;
    try {
      return (this.shown ??= shelf.openLast());
    } catch (error) {
      void vscode.window.showErrorMessage(messageOf(error));
      return (this.shown = shelf.open());
    }
  }

  /** The one chosen by name, if any. */
  get agent(): Agent | undefined {
    return this.project.agents.find(({ name }) => name === this.current.state.agent);
  }

  switchTo(conversation: Conversation): void {
    const { shelf } = this.services;
    if (this.shown) this.left.add(this.shown);
    this.shown = conversation;
    if (conversation.log.id !== this.lastEditor && conversation.journal.exists)
      this.lastEditor = undefined;
    shelf.closeAllBut(conversation);
    this.rebuild();
    this.changed.fire();
    shelf.markLast(conversation);
  }

  /** Only one of the two goes on reviewing, or it could reject what the other has kept. */
  fork(index?: number): Promise<void> {
    const original = this.current;
    const fork = this.services.shelf.fork(original, index);
    const isBusy = original.running || original.log.elsewhere;
    const givenUp = (isBusy ? fork : original).journal.giveUpReview();
    this.switchTo(fork);
    return givenUp;
  }

  hasShown(conversation: Conversation): boolean {
    return conversation === this.shown || this.left.has(conversation);
  }

  /** The latest edits may be from before New Chat, or from another extension's run. */
  reviewLatest(): Review {
    const editor = this.lastEditor && this.services.shelf.open(this.lastEditor);
    // A deleted conversation opens empty.
    if (editor && editor !== this.shown && editor.state.title) this.switchTo(editor);
    return this.review;
  }

  async receive(message: FromPanel): Promise<unknown> {
    // At once, since whoever waits for the page is about to add to its draft.
    if (message.type === 'ready') return this.rebuild();
    // At once too, or it could be stored after a switch, as the next conversation's draft.
    if (message.type === 'draft') {
      this.services.shelf.draftOf(this.current).write(message.draft);
      return this.view.post({ type: 'draftSaved', text: message.draft.text });
    }
    return (await import('./messages')).handleMessage(this, message);
  }

  /** Gives a page that has just loaded all that it shows. */
  rebuild(): void {
    this.current.refresh();
    this.showLatest();
    this.postStatus();
    const draft = this.services.shelf.draftOf(this.current).read();
    this.view.post({ type: 'draft', draft: draft ?? { text: '', attachments: [] } });
    void this.review.refresh();
    void this.reloadProject();
  }

  showLatest(): void {
    this.view.post(this.latest());
  }

  pageBefore(end: number): Page {
    const start = Math.max(end - ENTRIES_PER_PAGE, 0);
    const firstRun = lastRunIn(this.current.log.entries.slice(0, start));
    return { updates: this.entriesBetween(start, end), earlier: start > 0, firstRun };
  }

  pageFrom(start: number): { updates: Update[]; later: boolean } {
    const end = start + ENTRIES_PER_PAGE;
    const later = end < this.current.log.entries.length;
    return { updates: this.entriesBetween(start, end), later };
  }

  /** Keeps the draft, and sends nothing. */
  async attach(attachments: Attachment[]): Promise<void> {
    await this.view.reveal();
    if (attachments.length) this.view.post({ type: 'attach', attachments });
    this.view.post({ type: 'focus' });
  }

  dispose(): void {
    clearTimeout(this.following);
    this.resources.dispose();
  }

  private entriesBetween(start: number, end: number): Update[] {
    const entries = this.current.log.entries.slice(start, end);
    return entries.map((entry, offset) => ({ entry, index: start + offset }));
  }

  private latest(): ToPanel {
    const { log, live } = this.current;
    const page = this.pageBefore(log.entries.length);
    page.updates.push(...live.updates);
    return { type: 'show', conversation: log.id, ...page };
  }

  private status(): Status {
    return statusOf(this.current, this.services, this.project, this.review.summary);
  }

  private listenTo(conversation: Conversation): void {
    conversation.on('update', (update) => {
      if ('entry' in update && isEdit(update.entry)) this.lastEditor = conversation.log.id;
      if (conversation !== this.shown) return;
      this.view.stream(update);
      if (!('entry' in update)) return;
      this.statusChanged();
      if (detailsOf(update.entry)) void this.review.refresh();
    });
    conversation.on('change', () => {
      this.statusChanged();
      if (conversation.fault) void vscode.window.showErrorMessage(conversation.fault);
      if (conversation !== this.shown || conversation.running) return;
      // The run's end could not be stored, so nothing else would clear what was streaming.
      if (conversation.fault) this.showLatest();
      void this.review.refresh();
      void this.reloadProject();
    });
  }

  private statusChanged(): void {
    if (this.statusDue) return;
    this.statusDue = true;
    setTimeout(() => {
      this.statusDue = false;
      this.changed.fire();
      this.postStatus();
    });
  }

  private postStatus(): void {
    if (!this.view.visible) return;
    const status = this.status();
    this.view.post({ type: 'status', status });
    clearTimeout(this.following);
    if (status.elsewhere) this.following = setTimeout(() => this.catchUp(), FOLLOW_ELSEWHERE_MS);
  }

  private catchUp(): void {
    this.shown?.refresh();
    this.statusChanged();
  }

  private async reloadProject(): Promise<void> {
    if (!this.services.trusted()) return;
    const load = async () => {
      const { loadProject } = await import('../../agents/load-project');
      return loadProject((await this.services.files()).reader);
    };
    this.project = await load().catch(emptyProject);
    this.statusChanged();
  }
}

function isEdit(entry: Entry): boolean {
  return detailsOf(entry)?.kind === 'edit';
}
