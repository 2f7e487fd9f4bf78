import type { Usage } from '../../kernel/message';
import type { ToolDetails } from '../../tools/details';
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
  };
}

export function getDetails(entry: Entry): ToolDetails | undefined {
  const block = entry.type === 'message' ? entry.message.blocks[0] : undefined;
  return block?.type === 'tool_result' ? (block.details as ToolDetails | undefined) : undefined;
}

/** What a run's entries add up to. */
export function sumTotals(entries: readonly Entry[]): { usage?: Usage; effects?: Effects } {
  const edited = new Set<string>();
  const changed = new Set<string>();
  let unlisted = false;
  let lastCommand: Effects['lastCommand'];
  for (const details of entries.map(getDetails)) {
    if (details?.kind === 'edit') {
      for (const { path } of details.files) edited.add(path);
      if (lastCommand) lastCommand.editedSince = true;
    } else if (details?.kind === 'command') {
      for (const path of details.changed) changed.add(path);
      unlisted ||= Boolean(details.changedMore || details.changedUnknown);
      lastCommand = { command: details.command, exitCode: details.exitCode, editedSince: false };
    }
  }
  const effects = { edited: [...edited], changedByCommands: [...changed], lastCommand };
  return {
    usage: entries.map(getUsage).reduce(addUsage, undefined),
    effects:
      edited.size || changed.size || unlisted
        ? { ...effects, ...(unlisted && { unlisted }) }
        : undefined,
  };
}
