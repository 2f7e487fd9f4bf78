import * as z from 'zod/mini';

export interface Cell {
  /** `code`, `markdown` or `raw`. */
  type: string;
  source: string;
  /** How many outputs it has. */
  outputs: number;
}

export function isNotebook(path: string): boolean {
  return /\.ipynb$/i.test(path);
}

/** The cells in file order: number `i` is at JSON path `cells[i]`. Undefined if it is not valid. */
export function parseCells(text: string): Cell[] | undefined {
  const cell = z.object({
    cell_type: z.string(),
    source: z.union([z.string(), z.array(z.string())]),
    outputs: z.optional(z.array(z.unknown())),
  });
  try {
    const { cells } = z.object({ cells: z.array(cell) }).parse(JSON.parse(text));
    return cells.map(({ cell_type, source, outputs }) => ({
      type: cell_type,
      source: [source].flat().join(''),
      outputs: outputs?.length ?? 0,
    }));
  } catch {
    return undefined;
  }
}

/** The cells as the model reads them: a header line each, then the source as plain text. */
export function describeCells(cells: readonly Cell[]): string {
  const described = cells.map(({ type, source, outputs }, index) => {
    const note = outputs > 0 ? ', outputs not shown' : '';
    return `--- cell ${index + 1} (${type}${note}) ---\n${source}`;
  });
  return described.join('\n');
}
