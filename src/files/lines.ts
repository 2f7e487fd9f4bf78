/** The lines as the editor counts them, without their ends. A final line end starts no line. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r\n|\r|\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** The lines with their ends, so that joining them gives the text back. */
export function linesWithEnds(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
}

export function toLf(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

/** The first line end in `text`. */
export function detectEol(text: string): string | undefined {
  return /\r\n|\r|\n/.exec(text)?.[0];
}
