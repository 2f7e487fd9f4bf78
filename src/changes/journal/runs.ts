import type { ChangeSet, GitEffects, Run, RunFile, Step } from './entries';
import { isIdentical } from './version';

/** Adds what an edit or a command did. */
export function addToRun(run: Run, set: ChangeSet): void {
  const { files } = run;
  // Looked up first: after `mv a b` and `mv b c`, the run forgets `b`, and `c` came from `a`.
  const sources = set.changes.map(({ movedFrom, cameFrom }) =>
    files.get(movedFrom ?? cameFrom ?? ''),
  );
  set.changes.forEach(({ path, before, after, movedFrom, cameFrom, doubt, typing }, index) => {
    const source = sources[index];
    const file = addStep(
      files,
      { path, before, after, at: set.at, typing },
      movedFrom && (source?.movedFrom ?? movedFrom),
    );
    if (!file) return;
    file.doubt ??= source?.doubt ?? doubt;
    const from = movedFrom ?? cameFrom;
    if (from) file.sources = [...new Set([from, ...listSources(source), ...listSources(file)])];
  });
  run.changedAt = set.at;
  run.stamp = set.stamp;
  if (set.changes.length > 0) run.branch = set.branch;
  run.uncovered = [...new Set([...run.uncovered, ...(set.uncovered ?? [])])];
  run.unknown ??= set.unknown;
  run.hasJob ??= set.hasJob;
  if (set.git) run.git = joinGitEffects(run.git ?? {}, set.git);
}

/** Earlier releases recorded only `movedFrom`. */
export function listSources(file: Pick<RunFile, 'sources' | 'movedFrom'> | undefined): string[] {
  return file?.sources ?? (file?.movedFrom ? [file.movedFrom] : []);
}

/** A step that goes on from the last joins it: a → b and b → c are stored as a → c. */
export function addStep(files: Run['files'], next: Step, movedFrom?: string): RunFile | undefined {
  const file: RunFile = files.get(next.path) ?? { steps: [], movedFrom };
  const last = file.steps.at(-1);
  const continues = last && isIdentical(last.after, next.before);
  const step = continues ? { ...next, before: last.before, typing: last.typing } : next;
  if (continues) file.steps.pop();
  if (!isIdentical(step.before, step.after)) file.steps.push(step);
  if (file.steps.length > 0) files.set(next.path, file);
  else files.delete(next.path);
  return files.get(next.path);
}

/** Each part goes on from where the first command found it. */
function joinGitEffects(first: GitEffects, then: GitEffects): GitEffects {
  return {
    branch: then.branch ? [first.branch?.[0] ?? then.branch[0], then.branch[1]] : first.branch,
    head: first.head ?? then.head,
    staged: [...new Map([...(then.staged ?? []), ...(first.staged ?? [])])],
    unread: first.unread ?? then.unread,
  };
}
