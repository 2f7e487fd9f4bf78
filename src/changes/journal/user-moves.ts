import type { Run, RunFile, Unreviewed } from './entries';
import { addStep } from './runs';

/** `join` decides what is at the new path, from what moved there and what it replaced. */
export function renameKeys<Value>(
  map: Map<string, Value>,
  moves: [string, string][],
  join: (moved: Value | undefined, replaced: Value | undefined, path: string) => Value | undefined,
): void {
  const moved = moves.map(([from, to]) => [to, map.get(from)] as const);
  for (const [from] of moves) map.delete(from);
  for (const [to, value] of moved) {
    const joined = join(value, map.get(to), to);
    if (joined === undefined) map.delete(to);
    else map.set(to, joined);
  }
}

/** The agent deleted `a` and made `b`, and the user renames `b` to `a`: now `a` has changed. */
export function joinReviews(
  moved: Unreviewed | undefined,
  replaced: Unreviewed | undefined,
  path: string,
): Unreviewed | undefined {
  if (moved?.movedFrom === path) return { ...moved, movedFrom: undefined };
  return moved && !moved.base && replaced?.seen === null
    ? { ...moved, base: replaced.base }
    : moved;
}

/** The user moves `b` onto `a`. The run's steps at `a` count on only if they deleted it. */
export function joinHistories(
  run: Run,
  path: string,
  moved?: RunFile,
  replaced?: RunFile,
): RunFile | undefined {
  const arrived: RunFile | undefined = moved && { ...moved, isMovedByUser: true };
  if (!replaced || replaced.undo || replaced.steps.at(-1)?.after !== null) return arrived;
  if (!arrived) return replaced;
  if (arrived.undo || arrived.steps[0]?.before !== null) {
    run.uncovered = [...new Set([...run.uncovered, path])];
    return arrived;
  }
  const files = new Map([[path, { ...replaced, isMovedByUser: arrived.isMovedByUser }]]);
  for (const step of arrived.steps) addStep(files, { ...step, path });
  return files.get(path);
}
