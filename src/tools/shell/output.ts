/* eslint-disable no-control-regex -- terminal codes are the subject here */
import { stripVTControlCharacters } from 'node:util';
import { head } from '../../common/clip';

/** How much is kept of the start of an output, and at least how much of its end. */
export const KEPT_CHARS = 1_000_000;

/** An escape code or a line end that the next chunk may complete. */
const UNFINISHED = /(?:\x1b(?:\[[0-?]{0,64}|\][^\x07\x1b\n]{0,512})?|\r)$/;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f]/g;

/** What a command printed, as plain text in bounded memory. Offsets count characters from 0. */
export class Output {
  length = 0;
  private head = '';
  private tail = '';
  private unfinished = '';

  append(chunk: string): void {
    const raw = this.unfinished + chunk;
    this.unfinished = UNFINISHED.exec(raw.slice(-1024))?.[0] ?? '';
    const text = stripVTControlCharacters(raw.slice(0, raw.length - this.unfinished.length))
      .replace(/\r\n?/g, '\n')
      .replace(CONTROLS, '');
    const room = KEPT_CHARS - this.head.length;
    this.length += text.length;
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    if (this.tail.length > 2 * KEPT_CHARS) this.tail = this.tail.slice(-KEPT_CHARS);
  }

  /** Up to `maxChars` from `offset`, or from the next character that was kept. */
  page(offset: number, maxChars: number): { text: string; start: number; end: number } {
    const tailStart = this.length - this.tail.length;
    const inHead = offset < this.head.length;
    const start = Math.min(inHead ? offset : Math.max(offset, tailStart), this.length);
    const kept = inHead
      ? (tailStart === this.head.length ? this.head + this.tail : this.head).slice(start)
      : this.tail.slice(start - tailStart);
    const text = head(kept, maxChars);
    return { text: text.toWellFormed(), start, end: start + text.length };
  }

  /** All from `offset` on, or its start and end with `gap` between them. */
  excerpt(offset: number, maxChars: number, gap: (from: number, to: number) => string): string {
    const fits = this.length - offset <= maxChars;
    const first = this.page(offset, fits ? maxChars : Math.floor(maxChars / 3));
    if (fits) return first.text;
    const last = this.page(
      Math.max(first.end, this.length - maxChars + first.text.length),
      maxChars,
    );
    return `${first.text}\n${gap(first.end, last.start)}\n${last.text}`;
  }
}
