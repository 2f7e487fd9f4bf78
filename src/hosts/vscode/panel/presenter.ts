import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { readPageBefore, readPageFrom } from '../../../app/panel/pages';
import { buildStatus } from '../../../app/panel/status';
import type { Project } from '../../../app/project';
import { listen } from '../listen';
import type { ActiveConversation } from './active-conversation';
import { slashCommands, type Workbench } from './sender';
import type { View } from './view';

const FOLLOW_ELSEWHERE_MS = 1_000;
const OFFERS_MS = 50;

/** Keeps the view's transcript and status in step with the active conversation. */
export class Presenter implements vscode.Disposable {
  private statusDue = false;
  private offersDue?: NodeJS.Timeout;
  private following?: NodeJS.Timeout;
  private readonly resources: vscode.Disposable;

  constructor(
    private readonly project: Project,
    private readonly active: ActiveConversation,
    private readonly view: View,
    private readonly workbench: Workbench,
  ) {
    const changed = () => this.scheduleStatus();
    this.resources = vscode.Disposable.from(
      active.onDidSwitch(() => this.showAll()),
      active.onDidUpdate((update) => {
        view.stream(update);
        if ('entry' in update) changed();
      }),
      // The run's end could not be stored, so nothing else would clear what was streaming.
      active.onDidEndRun(() => active.current.fault && this.showLatest()),
      active.onDidChange(changed),
      listen(project.review, 'change', changed),
      listen(project.review, 'progress', changed),
      listen(project, 'change', changed),
      workbench.editor.onDidChange(() => this.scheduleOffers()),
      workbench.terminals.onDidChange(() => this.scheduleOffers()),
      vscode.workspace.onDidChangeConfiguration(
        (e) => e.affectsConfiguration('loupe') && changed(),
      ),
      vscode.window.onDidChangeWindowState(
        ({ focused }) => focused && view.visible && this.catchUp(),
      ),
    );
  }

  /** Gives a page that has just loaded all that it shows. */
  showAll(): void {
    const { current } = this.active;
    current.refresh();
    // A new page is editing nothing.
    current.holdQueued();
    this.showLatest();
    this.postStatus();
    const draft = this.project.conversations.getDraftFile(current).read();
    this.view.post({
      type: 'draft',
      draft: draft ?? { text: '', attachments: [] },
      writer: randomUUID(),
    });
    void this.project.review.refresh();
    void this.project.reloadCustomizations();
  }

  showLatest(): void {
    const { log, live } = this.active.current;
    const page = readPageBefore(log.entries, log.entries.length);
    page.updates.push(...live.updates);
    this.view.post({ type: 'show', conversation: log.id, ...page });
  }

  showBefore(end: number): void {
    this.view.post({ type: 'earlier', ...readPageBefore(this.active.current.log.entries, end) });
  }

  showFrom(start: number): void {
    this.view.post({ type: 'later', ...readPageFrom(this.active.current.log.entries, start) });
  }

  dispose(): void {
    clearTimeout(this.following);
    clearTimeout(this.offersDue);
    this.resources.dispose();
  }

  private scheduleStatus(): void {
    if (this.statusDue || !this.view.visible) return;
    this.statusDue = true;
    setTimeout(() => {
      this.statusDue = false;
      this.postStatus();
    });
  }

  private postStatus(): void {
    if (!this.view.visible) return;
    const status = buildStatus(this.project, this.active.current, slashCommands());
    this.view.post({ type: 'status', status });
    this.scheduleOffers();
    clearTimeout(this.following);
    if (status.elsewhere) this.following = setTimeout(() => this.catchUp(), FOLLOW_ELSEWHERE_MS);
  }

  /** A drag across the text changes the selection many times a second. */
  private scheduleOffers(): void {
    if (this.offersDue || !this.view.visible) return;
    const { editor, terminals } = this.workbench;
    const post = async () => {
      this.offersDue = undefined;
      const context = await editor.read(this.active.current);
      const offers = {
        editor: context && { id: context.id, label: context.label },
        terminal: terminals.offer,
      };
      this.view.post({ type: 'offers', offers });
    };
    this.offersDue = setTimeout(() => void post(), OFFERS_MS);
  }

  private catchUp(): void {
    this.active.current.refresh();
    this.scheduleStatus();
  }
}
