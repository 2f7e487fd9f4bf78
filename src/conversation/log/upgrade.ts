import type { Block, Message } from '../../kernel/message';
import type { DenialDetails } from '../../tools/details';
import { toTitle } from '../title';
import type { Entry } from './entry';

// The words that earlier releases wrote. They stay as they are when today's wording changes.
const INSTRUCTIONS = 'These replace all earlier standing instructions:';
const EDITOR = "The user's editor, which may or may not matter here, shows";
const DENIAL = /Their reason: (.+)|rules deny "(.+)"/s;

/** Adds to an entry that was just read the facts which earlier releases left in its text. */
export function upgradeEntry(entry: Entry): void {
  if (entry.type === 'title') Object.assign(entry, toTitle(entry.title));
  for (const { blocks } of listMessages(entry)) blocks.forEach(upgradeBlock);
}

function listMessages(entry: Entry): Message[] {
  if (entry.type === 'message') return [entry.message];
  if (entry.type === 'queue') return entry.items.map(({ message }) => message);
  return entry.type === 'compaction' ? entry.kept.filter((kept) => typeof kept !== 'number') : [];
}

function upgradeBlock(block: Block): void {
  if (block.type === 'text') {
    if (block.origin === 'news' && block.text.startsWith(INSTRUCTIONS))
      block.topic = 'instructions';
    if (block.origin === 'attachment' && block.text.startsWith(EDITOR)) block.topic = 'editor';
  } else if (block.type === 'tool_result' && block.status === 'denied' && !block.details) {
    const [, reason, rule] = DENIAL.exec(block.text) ?? [];
    if (reason) block.details = { kind: 'denial', reason } satisfies DenialDetails;
    if (rule) block.details = { kind: 'denial', rule } satisfies DenialDetails;
  }
}
