import type { Origin } from '../../changes/changes';
import type { Conversation } from '../../conversation/conversation';
import type { ConversationStore } from '../../conversation/store/store';

export function listRunIds({ log }: Conversation): string[] {
  return log.entries.flatMap((entry) => (entry.type === 'run' && !entry.thread ? entry.id : []));
}

/**
 * The conversation that hears what becomes of a run's changes: `current` if it has the run, as a
 * fork does, and else the run's own. Undefined if that was deleted.
 */
export function findOwner(
  conversations: ConversationStore,
  origin: Origin,
  current?: Conversation,
): Conversation | undefined {
  const own = origin.conversation ? conversations.open(origin.conversation) : undefined;
  if (own?.running || own?.log.elsewhere) return own;
  // A fork goes on with the files as the original left them, even after runs that it left out.
  const header = current?.log.entries[0];
  const isFork = header?.type === 'header' && header.forkOf === origin.conversation;
  if (current && (isFork || listRunIds(current).includes(origin.run))) return current;
  // A deleted conversation opens empty.
  return own?.state.hasBegun ? own : undefined;
}
