import type { ChangesStatus, Reversal } from '../../changes/changes';
import type { BlockedReversal, LeftOut, ReviewStatus, RunStatus } from '../../changes/summary';
import type { Conversation } from '../../conversation/conversation';
import { listRunIds } from '../../conversation/log/entry';
import type { Surprises } from './reports';

const MAX_LISTED = 100;

export type Plan = Pick<Reversal, 'obstacles' | 'warnings' | 'doubtful' | 'needed' | 'hasRest'>;

/** What the panel shows, with the runs of one conversation. */
export function summarizeChanges(status: ChangesStatus, conversation?: Conversation): ReviewStatus {
  const { pending, rejected } = status;
  const runs = listRunIds(conversation?.log.entries ?? []).flatMap((id) => {
    const run = status.getRun(id);
    return run ? [[id, run] as const] : [];
  });
  const leftOut = conversation && summarizeLeftOut(status, conversation);
  return {
    changes: pending.map(({ summary }) => summary),
    runs: Object.fromEntries(runs),
    ...(rejected && { rejected }),
    ...(leftOut && { leftOut }),
  };
}

/** The first few files that are not as a fork's history has them. */
export function listSurprises(status: ChangesStatus, { state, log }: Conversation): Surprises {
  const find = (ids: string[]) => ids.flatMap((id) => status.getRun(id) ?? []);
  const list = (runs: RunStatus[], isUndone: boolean) =>
    runs.flatMap(({ files }) =>
      files.filter((it) => it.isUndone === isUndone).map((it) => it.path),
    );
  const later = find(state.leftOut);
  return {
    staying: [...new Set([...list(later, false), ...later.flatMap(({ uncovered }) => uncovered)])],
    undone: [...new Set(list(find(listRunIds(log.entries)), true))],
  };
}

function summarizeLeftOut(status: ChangesStatus, { state }: Conversation): LeftOut | undefined {
  if (!state.justForked) return undefined;
  const runs = state.leftOut.flatMap((id) => status.getRun(id) ?? []);
  const staying = runs.filter(({ canUndo }) => canUndo).length;
  const undone = runs.filter(({ canRedo }) => canRedo).length;
  const canReturn = Boolean(state.justForked.wentBack);
  return staying + undone > 0 || canReturn ? { staying, undone, canReturn } : undefined;
}

export function summarizePlan(plan: Plan): Omit<BlockedReversal, 'id' | 'action'> {
  const { warnings, needed, hasRest } = plan;
  return {
    warnings,
    hasRest,
    obstacles: plan.obstacles.slice(0, MAX_LISTED).map(({ place, reason, proposal }) => ({
      path: place.shown,
      reason,
      canCompare: proposal !== undefined,
    })),
    doubtful: plan.doubtful.map(({ place, doubt }) => ({ path: place.shown, doubt })),
    ...(needed && {
      needed: {
        runs: needed.origins.length,
        paths: needed.places.slice(0, MAX_LISTED).map(({ shown }) => shown),
      },
    }),
  };
}
