// The page imports this too, so it must not need Node.
import type { Check, Checks, CommandResult, JobEnd, JobStatus } from '../tools/shell/details';
import type { Effects } from './log/entry';

/** The jobs that run now, and those that have ended, by id. */
export interface Jobs {
  jobs: JobStatus[];
  jobEnds: Record<string, JobEnd>;
}

export interface JobState {
  /** Set while it runs. */
  live?: JobStatus;
  /** It runs in another window, or its window was killed. */
  isOutOfSight?: boolean;
}

export type JudgedCheck = Check & JobState & { outcome: 'passed' | 'failed' | 'inconclusive' };

export interface RunVerdict {
  outcome:
    | 'failed'
    /** A command was stopped before its end. */
    | 'cut_short'
    /** No file changed, and no command failed. */
    | 'unchanged'
    /** No command ran after the last change. */
    | 'no_command'
    /** Commands ran, but none is known to be a test, a build or a linter. */
    | 'no_check'
    /** A check ran, but has not ended, or may not have seen the files as they are. */
    | 'inconclusive'
    | 'passed';
  /** The commands since the last change, as they are now. */
  checks: JudgedCheck[];
}

/** Whether a run's checks passed, from its `end` entry. */
export function judgeRun(end: { checks?: Checks; effects?: Effects }, jobs?: Jobs): RunVerdict {
  const { afterChange, commands: started } = end.checks ?? readLastCommand(end.effects);
  const commands = started.map((check) => withJobState(check, jobs));
  // A failure no longer counts once the same command has been run again.
  const latest = [...new Map(commands.map((check) => [check.command, check])).values()];
  const failed = latest.some(hasFailed);
  const cutShort = latest.some(({ exitCode, job }) => exitCode === undefined && job === undefined);
  const checks = commands.map((check) => judgeCheck(check, !failed && !cutShort));

  if (failed) return { outcome: 'failed', checks };
  if (cutShort) return { outcome: 'cut_short', checks };
  if (!afterChange) return { outcome: 'unchanged', checks };
  if (checks.length === 0) return { outcome: 'no_command', checks };
  if (!checks.some(({ verifies }) => verifies)) return { outcome: 'no_check', checks };
  const passed = checks.some(({ outcome }) => outcome === 'passed');
  return { outcome: passed ? 'passed' : 'inconclusive', checks };
}

function judgeCheck(check: Check & JobState, mayPass: boolean): JudgedCheck {
  if (hasFailed(check)) return { ...check, outcome: 'failed' };
  const { exitCode, verifies, unsaved, changedFiles, live } = check;
  const passed = mayPass && verifies && exitCode === 0 && !unsaved && !changedFiles && !live;
  return { ...check, outcome: passed ? 'passed' : 'inconclusive' };
}

export function hasFailed(result: CommandResult): boolean {
  const { exitCode, failedPart, foundNothing, timedOut } = result;
  return Boolean((exitCode && !foundNothing) || failedPart || timedOut);
}

/** A command as it is now, if it outlived its call. */
export function withJobState<T extends CommandResult & { job?: string }>(
  started: T,
  jobs: Jobs | undefined,
): T & JobState {
  if (!started.job) return started;
  const end = jobs?.jobEnds[started.job];
  const live = jobs?.jobs.find(({ id }) => id === started.job);
  return { ...started, ...end, live, isOutOfSight: !end && !live };
}

/** Older logs hold only the last command, and not whether it checked anything. */
function readLastCommand(effects: Effects | undefined): Checks {
  const last = effects?.lastCommand;
  return {
    afterChange: Boolean(effects?.edited.length),
    commands: last && !last.editedSince ? [last] : [],
  };
}
