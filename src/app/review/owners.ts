import type { Origin } from '../../changes/changes';
import type { Conversation } from '../../conversation/conversation';
import { listRunIds } from '../../conversation/log/entry';
import type { ConversationStore } from '../../conversation/store/store';

/** A fork goes on with the files as its original left them, even after runs that it left out. */
export function isConcerned({ log, state }: Conversation, { run, conversation }: Origin): boolean {
  return (
    [log.id, state.forkOf].includes(conversation) ||
    [...state.leftOut, ...listRunIds(log.entries)].includes(run)
  );
}

/**
 * The conversations that hear what becomes of these runs' changes: first `from`, which the user acts
 * from, if it is concerned, and then the runs' own, unless they were deleted.
 */
export function listOwners(
  conversations: ConversationStore,
  origins: readonly Origin[],
  from?: Conversation,
): Conversation[] {
  const distinct = [...new Map(origins.map((origin) => [origin.run, origin])).values()];
  const ids = new Set(distinct.map(({ conversation }) => conversation).filter(Boolean));
  // A deleted conversation opens empty.
  const own = [...ids].map((id) => conversations.open(id)).filter(({ state }) => state.hasBegun);
  if (!from || !distinct.some((origin) => isConcerned(from, origin))) return own;
  return [from, ...own.filter(({ log }) => log.id !== from.log.id)];
}
