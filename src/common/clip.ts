/** Room to leave in a result for the notes that say what was cut and how to get it. */
export const NOTE_CHARS = 300;

/** The start of `text`, at most `max` long. It never ends in half a character. */
export function head(text: string, max: number): string {
  return text.slice(0, Math.max(0, splitsPair(text, max) ? max - 1 : max));
}

/** The end of `text`, at most `max` long. It never starts with half a character. */
export function tail(text: string, max: number): string {
  const start = Math.max(0, text.length - max);
  return text.slice(splitsPair(text, start) ? start + 1 : start);
}

/** Like `head`, but marks a cut with an ellipsis. */
export function clip(text: string, max: number): string {
  return text.length <= max ? text : `${head(text, max - 1)}…`;
}

/** The first of `lines` that fit in `max` characters when joined by line feeds. */
export function linesThatFit(lines: readonly string[], max: number): string[] {
  let room = max + 1;
  const end = lines.findIndex((line) => (room -= line.length + 1) < 0);
  return lines.slice(0, end < 0 ? undefined : end);
}

function splitsPair(text: string, index: number): boolean {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff;
}
