export interface Row {
  measure: string;
  value: number;
  /** The same measure of what it is compared with. */
  against?: number;
  /** The most that the ratio may be or, with nothing to compare, the value. */
  target?: number;
}

export function isMet({ value, against = 1, target = Infinity }: Row): boolean {
  return value / against <= target;
}

/** In Markdown, with its columns aligned. */
export function tableOf(rows: Row[]): string {
  const head = ['Measure', 'Value', 'Against', 'Ratio', 'Target'];
  const lines = [head, head.map(() => '---'), ...rows.map(cellsOf)];
  const widths = head.map((_, column) => Math.max(...lines.map((cells) => cells[column]!.length)));
  const padded = lines.map((cells) => cells.map((cell, column) => cell.padEnd(widths[column]!)));
  return padded.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function cellsOf(row: Row): string[] {
  const { measure, value, against, target } = row;
  const limit = against === undefined ? target?.toLocaleString('en') : `${target}×`;
  return [
    measure,
    rounded(value),
    against === undefined ? '' : rounded(against),
    against === undefined ? '' : `${(value / against).toFixed(2)}×`,
    target === undefined ? '' : `${limit}, ${isMet(row) ? 'met' : 'missed'}`,
  ];
}

function rounded(value: number): string {
  return value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 2 : 0 });
}
