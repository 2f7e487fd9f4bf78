const USUAL_STEP = 4;

/**
 * Gives `lines` the file's indentation, given the lines as the model quoted them and as they really
 * are. Undefined if the quote has another shape than the file, for then any answer is a guess.
 */
export function reindented(
  lines: string[],
  quoted: string[],
  real: string[],
): string[] | undefined {
  const pairs = quoted.flatMap((line, at) =>
    line.trim() ? [[getIndent(line), getIndent(real[at]!)] as const] : [],
  );
  const known = new Map(pairs);
  // A quote often starts at the first word of its first line.
  const bare = /^\S/.test(quoted[0]!) ? pairs[0]![1] : undefined;
  if (pairs.slice(bare === undefined ? 0 : 1).some(([from, to]) => known.get(from) !== to)) return;

  const [from, to] = pairs.at(-1)!;
  const tabs = [...known.values()].some((indent) => indent.includes('\t'));
  const quotedStep = getIndentStep([...quoted, ...lines]);
  const step = (tabs ? quotedStep : getIndentStep(real)) ?? guessedStep(from, to);
  const scale = tabs || !quotedStep || known.size < 2 ? 1 : step / quotedStep;
  const width = (indent: string) => indent.replaceAll('\t', ' '.repeat(step)).length;
  const shifted = (indent: string) => {
    const columns = Math.max(0, width(to) + Math.round((width(indent) - width(from)) * scale));
    return tabs ? '\t'.repeat(columns / step) + ' '.repeat(columns % step) : ' '.repeat(columns);
  };
  return lines.map((line, at) => {
    const indent = getIndent(line);
    if (line === '') return line;
    if (at === 0 && indent === '' && bare !== undefined) return bare + line;
    return (known.get(indent) ?? shifted(indent)) + line.slice(indent.length);
  });
}

function getIndent(line: string): string {
  return line.slice(0, line.length - line.trimStart().length);
}

/** The smallest step between the lines that are indented with spaces. One space only aligns. */
function getIndentStep(lines: string[]): number | undefined {
  const indents = lines.filter((line) => /^ *\S/.test(line)).map((line) => getIndent(line).length);
  const widths = [...new Set(indents)];
  const steps = widths.flatMap((a) => widths.map((b) => a - b)).filter((step) => step > 1);
  return steps.length > 0 ? Math.min(...steps) : undefined;
}

/** From one line that has spaces on one side and tabs on the other. */
function guessedStep(a: string, b: string): number {
  const step = Math.max(a.length, b.length) / Math.min(a.length, b.length);
  return a[0] !== b[0] && [2, 4, 8].includes(step) ? step : USUAL_STEP;
}
