import type { Box } from './boxes';
import type { Graph } from './graph';
import { describeOmitted, getFullName, hasCount } from './labels';

/** A fenced block for a Markdown file, with the boxes and arrows that are drawn. */
export function exportMermaid(graph: Graph): string {
  const { boxes, main, entries } = graph;
  const id = (box: Box) => `n${boxes.indexOf(box)}`;
  const omitted = describeOmitted(graph);
  const lines = [
    ...(omitted ? [`%% ${omitted}`] : []),
    ...boxes.map((box) => {
      const label = `"${escape(getFullName(box))}"`;
      return id(box) + (entries.has(box) ? `([${label}])` : `[${label}]`);
    }),
    ...main.map((arrow) => {
      const count = hasCount(arrow) ? `|${arrow.count}|` : '';
      return `${id(arrow.from)} ${arrow.inCycle ? '-.->' : '-->'}${count} ${id(arrow.to)}`;
    }),
  ];
  return ['```mermaid', 'flowchart TD', ...lines.map((line) => `  ${line}`), '```', ''].join('\n');
}

/** Mermaid reads a label as HTML and as Markdown, where `__init__` would be bold. */
function escape(text: string): string {
  return text.replace(/[^\p{L}\p{N}\p{M} ./,-]/gu, (sign) => `#${sign.codePointAt(0)};`);
}
