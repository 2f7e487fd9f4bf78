import { EventEmitter } from 'node:events';
import * as l10n from '@vscode/l10n';
import type {
  Changes,
  ChangesStatus,
  Direction,
  Origin,
  Rejection,
  Reversal,
  Selection,
} from '../../changes/changes';
import type { ReviewStatus } from '../../changes/summary';
import type { Conversation } from '../../conversation/conversation';
import type { ConversationStore } from '../../conversation/store/store';
import { getErrorMessage } from '../../kernel/events';
import type { Host } from '../host';
import { findOwner, listRunIds } from './owners';
import { describeOutcome, tellOfRejection, tellOfReversal, type News } from './reports';

const MAX_LISTED_OBSTACLES = 100;
const NOTHING: ChangesStatus = { pending: [], watched: [], getRun: () => undefined };

interface ReversalRequest {
  /** By default, the latest. */
  run?: string;
  /** Agrees to what `blocked` asks. */
  rest?: boolean;
  /** The conversation that the user acts from. */
  from?: Conversation;
}

/** Keeps, rejects, undoes and redoes a project's changes, and tells the user and the model. */
export class Review extends EventEmitter<{ change: [] }> {
  /** As of the last `refresh`. */
  status = NOTHING;
  /** An Undo or a Redo that waits for the user's word. */
  blocked?: Reversal & { direction: Direction; run: string };
  /** Settles once the model has the news of what is being taken back. */
  told: Promise<unknown> = Promise.resolve();
  private lastBlockedRun?: string;
  private refreshing = Promise.resolve();
  private waiting?: Promise<void>;
  private readonly warned = new Set<string>();

  constructor(
    readonly changes: Changes,
    private readonly conversations: ConversationStore,
    private readonly host: Pick<Host, 'notify'>,
  ) {
    super();
    changes.on('warning', (text) => this.warnOnce(text));
    changes.on('written', () => {
      // What the user was asked may no longer be true.
      this.dismiss();
      void this.refresh();
    });
  }

  /** What the panel shows, with the runs of one conversation. */
  summarize(conversation?: Conversation): ReviewStatus {
    const { pending, rejected } = this.status;
    const runs = (conversation ? listRunIds(conversation) : []).flatMap((id) => {
      const run = this.status.getRun(id);
      return run ? [[id, run] as const] : [];
    });
    return {
      changes: pending.map(({ summary }) => summary),
      runs: Object.fromEntries(runs),
      ...(rejected && { rejected }),
      ...(this.blocked && { blocked: summarizeBlocked(this.blocked) }),
    };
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
        this.warnOnce(getErrorMessage(error));
        return NOTHING;
      });
      this.emit('change');
    });
    return this.waiting;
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
    await this.refresh();
  }

  async reject(selection: Selection = {}, from?: Conversation): Promise<Rejection> {
    const rejecting = this.changes.reject(selection);
    const result = await this.tell(rejecting, from, (done) => [
      done.origins,
      tellOfRejection(done),
    ]);
    const { reports, obstacles } = result;
    if (obstacles.length > 0) {
      this.host.notify('warning', describeOutcome('reject', { reports: [], obstacles }));
    } else if (reports.length === 0) {
      const text = l10n.t('Nothing was rejected: those changes have been kept or altered since.');
      this.host.notify('warning', text);
    }
    if (obstacles.length > 0 || reports.some(({ outcome }) => outcome === 'unsaved'))
      for (const owner of this.listOwners(result.origins, from))
        owner.notice(describeOutcome('reject', result));
    await this.refresh();
    return result;
  }

  /** The run that a bare Undo or Redo means: the latest, or with `among`, that conversation's. */
  async findLatest(direction: Direction, among?: Conversation): Promise<Origin | undefined> {
    const runs = await this.listRuns(direction);
    const own = new Set(among && listRunIds(among));
    const isOwn = ({ run, conversation }: Origin) => own.has(run) || conversation === among?.log.id;
    return runs.findLast(isOwn) ?? runs.at(-1);
  }

  /** Undefined if it cannot be tried now. The user is then told why. */
  async reverse(
    direction: Direction,
    { run: chosen, rest, from }: ReversalRequest = {},
  ): Promise<Reversal | undefined> {
    const origin = (await this.listRuns(direction)).findLast(({ run }) => (chosen ?? run) === run);
    const owner = origin && findOwner(this.conversations, origin, from);
    const refusal = origin ? this.findRefusal(origin, owner) : describeNothing(direction);
    if (!origin || refusal) return void this.host.notify('info', refusal ?? '');

    const agreed = rest && this.blocked?.run === origin.run ? this.blocked : undefined;
    const reversing = this.changes.reverse(direction, origin.run, agreed);
    const result = await this.tell(reversing, from, (done) => [
      [origin],
      tellOfReversal(direction, done),
    ]);
    this.setBlocked(result.isBlocked ? { ...result, direction, run: origin.run } : undefined);
    if (!result.isBlocked) {
      owner?.notice(describeOutcome(direction, result));
      // The panel may be closed, and a failure must not go unseen.
      const obstacles = result.obstacles.filter(
        ({ place }) => !agreed?.obstacles.some((known) => known.place.real === place.real),
      );
      if (obstacles.length > 0)
        this.host.notify('warning', describeOutcome(direction, { reports: [], obstacles }));
    }
    await this.refresh();
    return result;
  }

  dismiss(): void {
    this.setBlocked(undefined);
  }

  /** Waits for a reading that is under way. */
  async dispose(): Promise<void> {
    this.changes.removeAllListeners();
    await this.refreshing;
  }

  private async listRuns(direction: Direction): Promise<Origin[]> {
    const { runs, uncovered } = await this.changes.listRuns(direction);
    // Whoever means that run must hear why it cannot be, and not lose the one before it instead.
    return uncovered && uncovered.run !== this.lastBlockedRun ? [...runs, uncovered] : runs;
  }

  private findRefusal({ run }: Origin, owner?: Conversation): string | undefined {
    if (owner?.log.elsewhere)
      return l10n.t('Another window is running this conversation. Review its changes there.');
    const isRejection = run === this.status.rejected?.run;
    return owner?.running && !isRejection ? l10n.t('Stop the run first.') : undefined;
  }

  private setBlocked(blocked: Review['blocked']) {
    if (blocked === this.blocked) return;
    this.blocked = blocked;
    this.lastBlockedRun = blocked?.run ?? this.lastBlockedRun;
    this.emit('change');
  }

  private tell<T>(
    work: Promise<T>,
    from: Conversation | undefined,
    describe: (done: T) => [Origin[], News | undefined],
  ) {
    const telling = work.then((done) => {
      const [origins, news] = describe(done);
      if (news)
        for (const owner of this.listOwners(origins, from)) owner.tell(news.text, news.label);
      return done;
    });
    this.told = telling.catch(() => undefined);
    return telling;
  }

  /** Only the window that is running a conversation may write its log. */
  private listOwners(origins: Origin[], from?: Conversation): Conversation[] {
    const distinct = [...new Map(origins.map((origin) => [origin.run, origin])).values()];
    const owners = new Set(distinct.map((origin) => findOwner(this.conversations, origin, from)));
    return [...owners].flatMap((owner) => (owner && !owner.log.elsewhere ? owner : []));
  }

  private warnOnce(text: string) {
    if (!this.warned.has(text)) this.host.notify('warning', text);
    this.warned.add(text);
  }
}

function describeNothing(direction: Direction): string {
  return direction === 'undo'
    ? l10n.t('There is nothing to undo.')
    : l10n.t('There is nothing to redo.');
}

function summarizeBlocked(blocked: NonNullable<Review['blocked']>): ReviewStatus['blocked'] {
  const { direction, run, warnings, hasRest } = blocked;
  const obstacles = blocked.obstacles.slice(0, MAX_LISTED_OBSTACLES).map((each) => ({
    path: each.place.shown,
    reason: each.reason,
    canCompare: each.proposal !== undefined,
  }));
  return { direction, run, warnings, hasRest, obstacles };
}
