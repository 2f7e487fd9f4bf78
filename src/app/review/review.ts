import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import * as l10n from '@vscode/l10n';
import type {
  Agreement,
  Changes,
  ChangesStatus,
  Direction,
  Origin,
  Reversal,
  Selection,
} from '../../changes/changes';
import type { BlockedReversal, Progress, ReviewStatus } from '../../changes/summary';
import type { Conversation } from '../../conversation/conversation';
import { listRunIds } from '../../conversation/log/entry';
import type { ConversationStore } from '../../conversation/store/store';
import { getErrorMessage } from '../../kernel/events';
import type { Host } from '../host';
import { Announcer } from './announcer';
import { isConcerned, listOwners } from './owners';
import { tellOfFork, tellOfRejection, tellOfReversal } from './reports';
import { listSurprises, summarizeChanges, summarizePlan, type Plan } from './summary';

const NOTHING: ChangesStatus = {
  pending: [],
  watched: [],
  gitFolders: [],
  getRun: () => undefined,
};

/** What the user asked for. */
interface Intent {
  action: BlockedReversal['action'];
  runs: Origin[];
  /** The conversation that they act from. */
  from?: Conversation;
  /** For Go Back: the place of their message in its log. */
  index?: number;
}

export interface Outcome extends Pick<Reversal, 'isBlocked' | 'reports' | 'obstacles'> {
  /** The conversation to show now. */
  next?: Conversation;
}

/**
 * Keeps, rejects, undoes and redoes a project's changes, and tells the user and the model. An action
 * that cannot be tried now gives no outcome, and the user is told why.
 */
export class Review extends EventEmitter<{ change: []; progress: [] }> {
  /** As of the last `refresh`. */
  status = NOTHING;
  /** What waits for the user to `agree`. */
  blocked?: Intent & { id: string; plan: Plan };
  private progress?: Progress;
  private readonly announcer: Announcer;
  private lastBlockedRun?: string;
  private refreshing = Promise.resolve();
  private waiting?: Promise<void>;

  constructor(
    readonly changes: Changes,
    private readonly conversations: ConversationStore,
    host: Pick<Host, 'notify'>,
  ) {
    super();
    this.announcer = new Announcer(conversations, host);
    changes.on('warning', (text) => this.announcer.warnOnce(text));
    changes.on('progress', (progress) => {
      this.progress = progress;
      this.emit('progress');
    });
    changes.on('written', () => {
      // What the user was asked may no longer be true.
      this.dismiss();
      void this.refresh();
    });
  }

  summarize(conversation?: Conversation): ReviewStatus {
    const { progress } = this;
    const summary = {
      ...summarizeChanges(this.status, conversation),
      ...(progress && { progress }),
    };
    if (!this.blocked) return summary;
    const { id, action, plan } = this.blocked;
    return { ...summary, blocked: { id, action, ...summarizePlan(plan) } };
  }

  /** The ids of the conversations whose changes wait for review. */
  get unreviewed(): Set<string> {
    const origins = this.status.pending.flatMap((file) => file.origins);
    return new Set(origins.map(({ conversation }) => conversation));
  }

  /** Reads the journals and the files again. Calls made before a reading starts share it. */
  refresh(): Promise<void> {
    this.waiting ??= this.refreshing = this.refreshing.then(async () => {
      this.waiting = undefined;
      this.status = await this.changes.status().catch((error: unknown) => {
        this.announcer.warnOnce(getErrorMessage(error));
        return NOTHING;
      });
      this.emit('change');
    });
    return this.waiting;
  }

  /** Before a message, which may be about what the user has just rejected, undone or left behind. */
  async prepareToSend(conversation: Conversation): Promise<void> {
    await this.announcer.told;
    if (!conversation.state.justForked || conversation.running) return;
    await this.refresh();
    const news = tellOfFork(listSurprises(this.status, conversation));
    if (news) conversation.tell(news.text, news.label);
  }

  /** Without a path, selects all. A path is as shown to the user. */
  async select(path?: string): Promise<Selection> {
    if (path === undefined) return {};
    await this.refresh();
    const file = this.status.pending.find(({ place }) => place.shown === path);
    // A path that is no longer pending selects nothing.
    return { real: file?.place.real ?? path };
  }

  async keep(selection: Selection = {}): Promise<void> {
    await this.changes.keep(selection);
    if (this.blocked?.action === 'reject') this.dismiss();
    await this.refresh();
  }

  /** Of all files, it rejects those that are certain at once, and asks about the others. */
  async reject(
    selection: Selection = {},
    from?: Conversation,
    named?: Set<string>,
  ): Promise<Outcome> {
    const rejecting = this.changes.reject(selection, named);
    const result = await this.announcer.tell(rejecting, from, tellOfRejection);
    const { doubtful } = result;
    const plan = { doubtful, obstacles: [], warnings: [], hasRest: true };
    if (doubtful.length > 0) this.block({ action: 'reject', runs: [], from }, plan);
    this.announcer.reportRejection(result, from);
    await this.refresh();
    return { ...result, isBlocked: doubtful.length > 0 };
  }

  /** The run that a bare Undo or Redo means: the latest, or with `among`, that conversation's. */
  async findLatest(direction: Direction, among?: Conversation): Promise<Origin | undefined> {
    const runs = await this.listRuns(direction);
    return (among && runs.findLast((run) => isConcerned(among, run))) ?? runs.at(-1);
  }

  /** Without a run, the latest. Runs that were undone together are redone together. */
  async reverse(
    direction: Direction,
    { run, from }: { run?: string; from?: Conversation } = {},
  ): Promise<Outcome | undefined> {
    const all = await this.listRuns(direction);
    const chosen = all.findLast((each) => (run ?? each.run) === each.run);
    if (!chosen) return this.refuse(describeNothing(direction));
    const group = direction === 'redo' && chosen.group;
    const runs = group ? all.filter((each) => each.group === group) : [chosen];
    return this.carryOut({ action: direction, runs, from });
  }

  /** Takes back the run of that message and all later ones, and forks before the message. */
  async goBack(from: Conversation, index: number): Promise<Outcome | undefined> {
    if (from.running) return this.refuse(l10n.t('Stop the run first.'));
    // From the end of the run before, since a queued message arrives in the middle of its run.
    const { entries } = from.log;
    const start = entries.findLastIndex((it, at) => at < index && it.type === 'end' && !it.thread);
    const runs = await this.changes.findUndoable(listRunIds(entries.slice(start + 1)));
    return this.carryOut({ action: 'goBack', runs, from, index });
  }

  /** In a fork, takes back the runs that it left out, or brings them back. */
  async reverseLeftOut(direction: Direction, from: Conversation): Promise<Outcome | undefined> {
    const { leftOut, justForked } = from.state;
    if (direction === 'undo') {
      return this.carryOut({
        action: 'undo',
        runs: await this.changes.findUndoable(leftOut),
        from,
      });
    }
    const ids = justForked?.wentBack ? [justForked.wentBack.run] : leftOut;
    const last = (await this.listRuns('redo')).findLast(({ run }) => ids.includes(run));
    if (last) return this.reverse('redo', { run: last.run, from });
    return { isBlocked: false, reports: [], obstacles: [], next: this.findOriginal(from) };
  }

  /** Answers `blocked`. `except` are the shown paths of the doubtful files to leave. */
  async agree(
    id: string,
    { except = [], withNeeded = false }: { except?: string[]; withNeeded?: boolean } = {},
  ): Promise<Outcome | undefined> {
    if (this.blocked?.id !== id) return undefined;
    const { plan, ...intent } = this.blocked;
    this.dismiss();
    if (withNeeded) {
      return this.carryOut({ ...intent, runs: [...intent.runs, ...(plan.needed?.origins ?? [])] });
    }
    const left = new Set(except);
    const select = (isLeft: boolean) => {
      const some = plan.doubtful.filter(({ place }) => left.has(place.shown) === isLeft);
      return new Set(some.map(({ place }) => place.real));
    };
    if (intent.action === 'reject') return this.reject({}, intent.from, select(false));
    return this.carryOut(intent, { plan, except: select(true) });
  }

  dismiss(): void {
    if (!this.blocked) return;
    this.blocked = undefined;
    this.emit('change');
  }

  /** Waits for a reading that is under way. */
  async dispose(): Promise<void> {
    this.changes.removeAllListeners();
    await this.refreshing;
  }

  private async carryOut(intent: Intent, agreement?: Agreement): Promise<Outcome | undefined> {
    const { action, runs, from } = intent;
    const refusal = this.findRefusal(intent);
    if (refusal) return this.refuse(refusal);
    const direction = action === 'redo' ? 'redo' : 'undo';
    const reversing = this.changes.reverse(
      direction,
      runs.map(({ run }) => run),
      agreement,
    );
    const result = await this.announcer.tell(reversing, from, (done) =>
      tellOfReversal(direction, done),
    );
    if (result.isBlocked) {
      // The conversation can go back even if no file can.
      this.block(intent, { ...result, hasRest: result.hasRest || action === 'goBack' });
      await this.refresh();
      return result;
    }
    this.dismiss();
    const next = this.findNext(intent, result);
    const fork = action === 'goBack' ? next : undefined;
    this.announcer.reportReversal(direction, result, { from, fork, agreed: agreement?.plan });
    await this.refresh();
    return { ...result, next };
  }

  /** Go Back leads to a fork, and the Redo of it back to the original. */
  private findNext({ action, runs, from, index }: Intent, { origins }: Reversal) {
    if (!from) return undefined;
    if (action === 'goBack') return this.conversations.fork(from, index, { run: origins[0]?.run });
    const undone = from.state.justForked?.wentBack?.run;
    const isReturn = action === 'redo' && runs.some(({ run }) => run === undone);
    return isReturn ? this.findOriginal(from) : undefined;
  }

  private findOriginal({ state }: Conversation): Conversation | undefined {
    const original = state.justForked?.wentBack && this.conversations.open(state.forkOf);
    return original?.state.hasBegun ? original : undefined;
  }

  private async listRuns(direction: Direction): Promise<(Origin & { group?: string })[]> {
    const { runs, uncovered } = await this.changes.listRuns(direction);
    // Whoever means that run must hear why it cannot be, and not lose the one before it instead.
    return uncovered && uncovered.run !== this.lastBlockedRun ? [...runs, uncovered] : runs;
  }

  private findRefusal({ runs, from }: Intent): string | undefined {
    const owners = listOwners(this.conversations, runs, from);
    if (owners.some(({ log }) => log.elsewhere))
      return l10n.t('Another window is running this conversation. Review its changes there.');
    const isRejection = runs.every(({ run }) => run === this.status.rejected?.run);
    const isBusy = !isRejection && owners.some(({ running }) => running);
    return isBusy ? l10n.t('Stop the run first.') : undefined;
  }

  private refuse(reason: string): undefined {
    this.announcer.inform(reason);
  }

  private block(intent: Intent, plan: Plan) {
    this.blocked = { ...intent, id: randomUUID(), plan };
    this.lastBlockedRun = intent.runs.at(-1)?.run ?? this.lastBlockedRun;
    this.emit('change');
  }
}

function describeNothing(direction: Direction): string {
  return direction === 'undo'
    ? l10n.t('There is nothing to undo.')
    : l10n.t('There is nothing to redo.');
}
