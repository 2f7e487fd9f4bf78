import type { Entry, Reverted, Run, RunFile, Stored, Summary } from './entries';
import type { Change } from './version';

/** In format 2 a rejection was a run, steps had no times, and the only doubt was `isMovedIn`. */
type OldRun = Stored<Run> & { isRejection?: true };

/** An entry of format 2 or 3, as format 3 has it. */
export function upgrade(entry: Entry): Entry {
  if (entry.type === 'begin') entry.set.changes.forEach(renameMovedIn);
  if (entry.type !== 'summary' || entry.summary.rejections) return entry;
  const all: OldRun[] = entry.summary.runs;
  const summary: Summary = { ...entry.summary, runs: [], rejections: [] };
  for (const { isRejection, ...run } of all) {
    const { changedAt, undoneAt = changedAt } = run;
    for (const [, file] of run.files) {
      renameMovedIn(file);
      for (const step of file.steps) step.at = changedAt;
      if (file.undo) file.undo.at = undoneAt;
    }
    if (!isRejection) {
      summary.runs.push(run);
      continue;
    }
    const files = run.files.map(([path, { undo, movedFrom }]): [string, Reverted] => [
      path,
      { ...undo!, movedFrom },
    ]);
    const { conversation, branch } = run;
    summary.rejections.push({ run: run.run, conversation, at: undoneAt, branch, files });
  }
  return { type: 'summary', summary };
}

function renameMovedIn(each: (Change | RunFile) & { isMovedIn?: true }): void {
  if (each.isMovedIn) each.doubt = 'movedIn';
  delete each.isMovedIn;
}
