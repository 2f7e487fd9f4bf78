import { randomBytes } from 'node:crypto';
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { detectEol, linesWithEnds } from '../../files/lines';
import type { Cell } from '../../files/notebook';
import { replaceCellSources } from './cell-source';

/** As `read_file` shows it. A new cell may leave out the number. */
const HEADER = /^--- cell (?:(\d+) |new )?\((code|markdown|raw)(?:, [^)\n]*)?\) ---$/m;

interface Wanted {
  /** The index of the cell that it was, if any. */
  old?: number;
  type: string;
  source: string;
}

export function hasCellHeader(text: string): boolean {
  return HEADER.test(text);
}

/** Gives a notebook the cells that `described` shows. A cell that stays keeps its other bytes. */
export function replaceCells(json: string, cells: readonly Cell[], described: string): string {
  const unclear = cells.findIndex(({ source }) => hasCellHeader(source));
  if (unclear >= 0) {
    throw new Error(
      `Cell ${unclear + 1} holds a line that reads like a cell's header, so cells cannot be added or removed here. Edit within a cell, or ask the user.`,
    );
  }
  const wanted = matchCells(cells, described);
  const changed = wanted.flatMap(({ old, source }) =>
    old !== undefined && source !== cells[old]!.source ? [[old, source] as const] : [],
  );
  const edited = replaceCellSources(json, new Map(changed));
  const root = parseTree(edited)!;
  const list = findNodeAtLocation(root, ['cells'])!;
  const inside = edited.slice(list.offset + 1, list.offset + list.length - 1);
  const lead = /^\s*/.exec(inside)![0];
  const trail = inside.slice(inside.trimEnd().length);
  // Cells have had ids since nbformat 4.5, and older versions refuse them.
  const hasIds = Number(findNodeAtLocation(root, ['nbformat_minor'])?.value) >= 5;
  const written = wanted.map(({ old, type, source }) => {
    const node = list.children?.[old ?? -1];
    if (node) return edited.slice(node.offset, node.offset + node.length);
    const cell = {
      cell_type: type,
      ...(type === 'code' && { execution_count: null }),
      ...(hasIds && { id: randomBytes(4).toString('hex') }),
      metadata: {},
      ...(type === 'code' && { outputs: [] }),
      source: linesWithEnds(source),
    };
    return detectEol(lead)
      ? JSON.stringify(cell, null, 1).replaceAll('\n', lead)
      : JSON.stringify(cell);
  });
  const all = written.length > 0 ? `[${lead}${written.join(`,${lead}`)}${trail}]` : '[]';
  return edited.slice(0, list.offset) + all + edited.slice(list.offset + list.length);
}

/** Outputs follow a cell's source first and its number second, since a model may renumber. */
function matchCells(cells: readonly Cell[], described: string): Wanted[] {
  const [start, ...pieces] = described.split(new RegExp(HEADER, 'gm'));
  if (start?.trim())
    throw new Error('A notebook starts with a header, such as --- cell (code) ---');
  const found = Array.from({ length: pieces.length / 3 }, (_, at) => {
    const [number, type = '', body = ''] = pieces.slice(at * 3, at * 3 + 3);
    const isLast = at * 3 + 3 === pieces.length;
    const source = body.replace(/^\n/, '');
    return {
      number: Number(number) - 1,
      type,
      source: isLast ? source : source.replace(/\n$/, ''),
    };
  });
  const wanted: Wanted[] = found.map(({ type, source }) => ({ type, source }));
  const free = new Set(cells.keys());
  const isAlike = (old: number, at: number) =>
    cells[old]!.source.trimEnd() === found[at]!.source.trimEnd();
  const hasNumber = (old: number, at: number) => old === found[at]!.number;
  for (const tests of [[isAlike, hasNumber], [isAlike], [hasNumber]]) {
    for (const [at, cell] of wanted.entries()) {
      cell.old ??= [...free].find(
        (old) => cells[old]!.type === cell.type && tests.every((test) => test(old, at)),
      );
      free.delete(cell.old ?? -1);
      if (cell.old !== undefined && isAlike(cell.old, at)) cell.source = cells[cell.old]!.source;
    }
  }
  return wanted;
}
