import { findNodeAtLocation, parseTree, type Node } from 'jsonc-parser';
import { linesWithEnds } from '../../files/lines';

/** Replaces the sources of cells, by index, in a valid notebook. Every other byte stays. */
export function replaceCellSources(json: string, sources: ReadonlyMap<number, string>): string {
  const root = parseTree(json)!;
  let result = json;
  for (const [cell, source] of [...sources].sort(([a], [b]) => b - a)) {
    const node = findNodeAtLocation(root, ['cells', cell, 'source'])!;
    const written = node.children ? listed(json, node, source) : JSON.stringify(source);
    result = result.slice(0, node.offset) + written + result.slice(node.offset + node.length);
  }
  return result;
}

/** A list of lines, laid out as `list` is. A line that stays keeps its escapes. */
function listed(json: string, list: Node, source: string): string {
  const raw = ({ offset, length }: Node) => json.slice(offset, offset + length);
  const spelled = new Map(list.children?.map((line) => [line.value as string, raw(line)]));
  const lines = linesWithEnds(source).map((line) => spelled.get(line) ?? JSON.stringify(line));
  const inside = raw(list).slice(1, -1);
  const lead = /^\s*/.exec(inside)![0];
  const trail = inside.slice(inside.trimEnd().length);
  return lines.length > 0 ? `[${lead}${lines.join(`,${lead}`)}${trail}]` : '[]';
}
