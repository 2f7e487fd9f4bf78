import * as l10n from '@vscode/l10n';
import { escapeHtml } from '../common/escapes';
import type { Block } from '../kernel/message';
import { isSpoken } from '../memory/news';
import type { Entry } from './entry';

/** The whole conversation, subagents and what compaction dropped included. */
export function toMarkdown(title: string, entries: readonly Entry[]): string {
  let speaker = '';
  const heading = (name: string): string[] => (name === speaker ? [] : [`## ${(speaker = name)}`]);
  const agents = new Map<string | undefined, string>([[undefined, 'Loupe']]);
  const parts = entries.flatMap((entry): string[] => {
    if (entry.type === 'delegation') {
      const isRepeat = [...agents.values()].includes(entry.agent);
      agents.set(entry.id, isRepeat ? `${entry.agent} ${agents.size}` : entry.agent);
    }
    if (entry.type === 'notice') return [quoted(entry.text)];
    if (entry.type === 'end') return entry.message ? [quoted(entry.message)] : [];
    if (entry.type === 'compaction') return [quoted(l10n.t('The context was compacted here.'))];
    if (entry.type !== 'message') return [];
    const name =
      isSpoken(entry.message) && !entry.thread ? l10n.t('You') : agents.get(entry.thread);
    return [...heading(name ?? 'Loupe'), ...entry.message.blocks.flatMap(markdownOf)];
  });
  return `${[`# ${title}`, ...parts].join('\n\n')}\n`;
}

function markdownOf(block: Block): string[] {
  switch (block.type) {
    case 'text':
      if (!block.origin) return [block.text];
      return [block.label ? folded(block.label, block.text) : quoted(block.text)];
    case 'thinking':
      return block.text ? [folded(l10n.t('Thinking'), block.text)] : [];
    case 'image':
      return [`![](data:${block.mediaType};base64,${block.base64})`];
    case 'tool_call':
      return [folded(block.name, block.input)];
    case 'tool_result':
      return [folded(l10n.t('Result: {0}', block.status), block.text)];
  }
}

function quoted(text: string): string {
  return text.replace(/^/gm, '> ');
}

/** The fence is longer than any run of backticks inside it, so the text stays text. */
function folded(summary: string, text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `<details><summary>${escapeHtml(summary)}</summary>\n\n${fence}\n${text}\n${fence}\n\n</details>`;
}
