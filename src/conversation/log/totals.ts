import type { Usage } from '../../kernel/message';
import type { ToolDetails } from '../../tools/details';
import type { Check, Checks, CommandDetails } from '../../tools/shell/details';
import { hasFailed } from '../verdict';
import type { Effects, Entry } from './entry';

export function getUsage(entry: Entry): Usage | undefined {
  if (entry.type === 'usage') return entry.usage;
  return entry.type === 'message' ? entry.message.usage : undefined;
}

/** One unknown price makes the total unknown: a partial sum would pass for the whole. */
export function addUsage(total: Usage | undefined, more: Usage | undefined): Usage | undefined {
  if (!total || !more) return total ?? more;
  const known = total.cost !== undefined && more.cost !== undefined;
  return {
    input: total.input + more.input,
    output: total.output + more.output,
    cacheRead: (total.cacheRead ?? 0) + (more.cacheRead ?? 0),
    cacheWrite: (total.cacheWrite ?? 0) + (more.cacheWrite ?? 0),
    ...(known && { cost: (total.cost ?? 0) + (more.cost ?? 0) }),
    ...(known && (total.estimated || more.estimated) && { estimated: true as const }),
  };
}

export function getDetails(entry: Entry): ToolDetails | undefined {
  const block = entry.type === 'message' ? entry.message.blocks[0] : undefined;
  return block?.type === 'tool_result' ? (block.details as ToolDetails | undefined) : undefined;
}

/** What a run's entries add up to. */
export function sumTotals(entries: readonly Entry[]): {
  usage?: Usage;
  effects?: Effects;
  checks?: Checks;
} {
  return {
    usage: entries.map(getUsage).reduce(addUsage, undefined),
    effects: sumEffects(entries),
    checks: listChecks(entries),
  };
}

function sumEffects(entries: readonly Entry[]): Effects | undefined {
  const all = entries.flatMap((entry) => getDetails(entry) ?? []);
  const edited = all.flatMap((each) => (each.kind === 'edit' ? each.files : []));
  const observed = all.flatMap((each) => getObserved(each) ?? []);
  const changed = observed.flatMap(({ paths }) => paths);
  const unlisted = observed.some(({ isPartial }) => isPartial);
  if (edited.length === 0 && changed.length === 0 && !unlisted) return undefined;
  return {
    edited: [...new Set(edited.map(({ path }) => path))],
    changedByCommands: [...new Set(changed)],
    ...(unlisted && { unlisted }),
  };
}

/** What a command or an outside tool was seen to change. */
function getObserved(details: ToolDetails): { paths: string[]; isPartial: boolean } | undefined {
  if ('changes' in details && details.changes) {
    const { files, uncovered, more, unknown } = details.changes;
    const paths = [...files.map(({ path }) => path), ...uncovered];
    return { paths, isPartial: Boolean(more || unknown) };
  }
  if (details.kind !== 'command' || !details.changed) return undefined;
  return {
    paths: details.changed,
    isPartial: Boolean(details.changedMore || details.changedUnknown),
  };
}

/** Every command since the last change, and every job that has failed since. */
function listChecks(entries: readonly Entry[]): Checks | undefined {
  let afterChange = false;
  let commands: Check[] = [];
  for (const entry of entries) {
    if (entry.type === 'job') {
      const { durationMs, ...end } = entry.end;
      const started = commands.find(({ job }) => job === end.job);
      if (started) Object.assign(started, end);
      else if (hasFailed(end)) commands.push(end);
    }
    const details = getDetails(entry);
    if (!details) continue;
    const { paths = [], isPartial = false } = getObserved(details) ?? {};
    const changedFiles = details.kind === 'edit' || paths.length > 0;
    if (changedFiles) [afterChange, commands] = [true, []];
    // The files may no longer be those that the earlier commands saw.
    else if (isPartial) commands = commands.map(({ verifies, ...check }) => check);
    if (details.kind === 'command') commands.push(toCheck(details, changedFiles));
  }
  return afterChange || commands.length > 0 ? { afterChange, commands } : undefined;
}

function toCheck(details: CommandDetails, changedFiles: boolean): Check {
  const { command, exitCode, foundNothing, failedPart, timedOut, verifies, job, unsaved } = details;
  const check = { command, exitCode, foundNothing, failedPart, timedOut, verifies, job, unsaved };
  return changedFiles ? { ...check, changedFiles } : check;
}
