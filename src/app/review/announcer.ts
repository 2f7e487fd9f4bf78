import * as l10n from '@vscode/l10n';
import type { Agreement, Direction, Origin, Rejection, Reversal } from '../../changes/changes';
import type { Conversation } from '../../conversation/conversation';
import type { ConversationStore } from '../../conversation/store/store';
import type { Host } from '../host';
import { listOwners } from './owners';
import { describeOutcome, type News } from './reports';

/** Tells the user, and the models that made them, what has become of changes. */
export class Announcer {
  /** Settles once the models have the news of what is being taken back. */
  told: Promise<unknown> = Promise.resolve();
  private readonly warned = new Set<string>();

  constructor(
    private readonly conversations: ConversationStore,
    private readonly host: Pick<Host, 'notify'>,
  ) {}

  inform(text: string): void {
    this.host.notify('info', text);
  }

  warnOnce(text: string): void {
    if (!this.warned.has(text)) this.host.notify('warning', text);
    this.warned.add(text);
  }

  /** Gives the models the news of `work` once it is done. */
  tell<T extends { origins: Origin[] }>(
    work: Promise<T>,
    from: Conversation | undefined,
    describe: (done: T) => News | undefined,
  ): Promise<T> {
    const telling = work.then((done) => {
      const news = describe(done);
      if (!news) return done;
      for (const owner of this.listWritable(done.origins, from)) {
        // A new fork knows nothing of the runs that it left out, and is told what stays when it runs.
        const { leftOut = [] } = owner.state.justForked ?? {};
        if (done.origins.some(({ run }) => !leftOut.includes(run)))
          owner.tell(news.text, news.label);
      }
      return done;
    });
    this.told = telling.catch(() => undefined);
    return telling;
  }

  reportReversal(
    direction: Direction,
    result: Reversal,
    {
      from,
      fork,
      agreed,
    }: { from?: Conversation; fork?: Conversation; agreed?: Agreement['plan'] },
  ): void {
    if (result.reports.length + result.obstacles.length + result.warnings.length === 0) return;
    const text = describeOutcome(direction, result);
    for (const owner of [...this.listWritable(result.origins, from), fork]) owner?.notice(text);
    // The panel may be closed, and a failure must not go unseen.
    const known = [...(agreed?.obstacles ?? []), ...(agreed?.doubtful ?? [])];
    const reals = new Set(known.map(({ place }) => place.real));
    const obstacles = result.obstacles.filter(({ place }) => !reals.has(place.real));
    if (obstacles.length > 0)
      this.host.notify('warning', describeOutcome(direction, { obstacles }));
  }

  reportRejection(result: Rejection, from?: Conversation): void {
    const { reports, obstacles, warnings, doubtful } = result;
    const isWhole = obstacles.length + warnings.length === 0;
    if (!isWhole) this.host.notify('warning', describeOutcome('reject', { obstacles, warnings }));
    else if (reports.length + doubtful.length === 0) {
      const text = l10n.t('Nothing was rejected: those changes have been kept or altered since.');
      this.host.notify('warning', text);
    }
    if (isWhole && reports.every(({ outcome }) => outcome !== 'unsaved')) return;
    for (const owner of this.listWritable(result.origins, from))
      owner.notice(describeOutcome('reject', result));
  }

  /** Only the window that is running a conversation may write its log. */
  private listWritable(origins: Origin[], from?: Conversation): Conversation[] {
    return listOwners(this.conversations, origins, from).filter(({ log }) => !log.elsewhere);
  }
}
