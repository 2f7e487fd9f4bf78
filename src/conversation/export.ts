import * as l10n from '@vscode/l10n';
import { escapeHtml } from '../common/escapes';
import type { Block } from '../kernel/message';
import { isFromUser } from '../memory/news';
import type { Entry } from './log/entry';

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
    if (entry.type === 'notice') return [quote(entry.text)];
    if (entry.type === 'end') {
      const remark = entry.message ?? (entry.outcome === 'done' ? '' : l10n.t('Stopped.'));
      return remark ? [quote(remark)] : [];
    }
    if (entry.type === 'compaction') return [quote(l10n.t('The context was compacted here.'))];
    if (entry.type !== 'message') return [];
    const name =
      isFromUser(entry.message) && !entry.thread ? l10n.t('You') : agents.get(entry.thread);
    return [...heading(name ?? 'Loupe'), ...entry.message.blocks.flatMap(formatBlock)];
  });
  return `${[`# ${title}`, ...parts].join('\n\n')}\n`;
}

function formatBlock(block: Block): string[] {
  switch (block.type) {
    case 'text':
      if (!block.origin) return [closeFence(block.text)];
      return [block.label ? fold(block.label, block.text) : quote(block.text)];
    case 'thinking':
      return block.text ? [fold(l10n.t('Thinking'), block.text)] : [];
    case 'image':
      return [`![](data:${block.mediaType};base64,${block.base64})`];
    case 'tool_call':
      return [fold(block.name, block.input)];
    case 'tool_result':
      return [
        fold(l10n.t('Result: {0}', block.status), block.text),
        ...(block.images ?? []).flatMap(formatBlock),
      ];
  }
}

/** A reply that was stopped inside a code block would swallow all that follows it. */
function closeFence(text: string): string {
  let open: { indent: string; fence: string } | undefined;
  for (const [, indent = '', fence = '', rest = ''] of text.matchAll(
    /^([ \t]*)(`{3,}|~{3,})(.*)$/gm,
  )) {
    if (open) open = fence.startsWith(open.fence) && !rest.trim() ? undefined : open;
    else if (!rest.includes('`')) open = { indent, fence };
  }
  return open ? `${text}\n${open.indent}${open.fence}` : text;
}

function quote(text: string): string {
  return text.replace(/^/gm, '> ');
}

/** The fence is longer than any run of backticks inside it, so the text stays text. */
function fold(summary: string, text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `<details><summary>${escapeHtml(summary)}</summary>\n\n${fence}\n${text}\n${fence}\n\n</details>`;
}
