import { head } from '../../../common/clip';
import { Screen } from './screen';
import { MAX_VALUE_CHARS, type Secrets } from './secrets';

/** How much is kept of the start of an output, and at least how much of its end. */
export const KEPT_CHARS = 1_000_000;

/** What a reader has had. The part that was still on the screen may be redrawn since. */
export interface Bookmark {
  scrolled: number;
  screen: string;
}

/**
 * What a command printed, as plain text in bounded memory. Offsets count characters from 0.
 * Secrets are withheld as it is read, since the command may be the one that writes their file.
 */
export class Output {
  private scrolled = 0;
  private head = '';
  private tail = '';
  private readonly screen: Screen;

  constructor(
    private readonly secrets: Pick<Secrets, 'withhold'>,
    onMessage: (message: string) => void = () => undefined,
  ) {
    this.screen = new Screen({ onScroll: (text) => this.keep(text), onMessage });
  }

  get length(): number {
    return this.scrolled + this.screen.text.length;
  }

  append(chunk: string): void {
    this.screen.write(chunk);
  }

  bookmark(): Bookmark {
    return { scrolled: this.scrolled, screen: this.screen.text };
  }

  /** Where new text starts: after the bookmark, or at the first line that has been redrawn. */
  findNew({ scrolled, screen }: Bookmark): { offset: number; redrawn: boolean } {
    const { text, start } = this.slice(scrolled, screen.length);
    if (text === screen || start !== scrolled) {
      return { offset: scrolled + screen.length, redrawn: false };
    }
    let same = 0;
    while (text[same] === screen[same]) same++;
    return { offset: scrolled + screen.slice(0, same).lastIndexOf('\n') + 1, redrawn: true };
  }

  /** Up to `maxChars` from `offset`, or from the next character that was kept. */
  page(offset: number, maxChars: number): { text: string; start: number; end: number } {
    const { text, start, before, after } = this.slice(offset, maxChars);
    const shown = this.secrets.withhold(text, before, after).toWellFormed();
    return { text: shown, start, end: start + text.length };
  }

  /** All from `offset` on, or its start and end with `gap` between them. */
  excerpt(offset: number, maxChars: number, gap: (from: number, to: number) => string): string {
    const fits = this.length - offset <= maxChars;
    const first = this.page(offset, fits ? maxChars : Math.floor(maxChars / 3));
    if (fits) return first.text;
    const room = maxChars - (first.end - first.start);
    const last = this.page(Math.max(first.end, this.length - room), maxChars);
    return `${first.text}\n${gap(first.end, last.start)}\n${last.text}`;
  }

  /** The last lines that fit, whole if there are several. */
  lastLines(maxChars: number): string {
    const { text, start } = this.page(Math.max(0, this.length - maxChars), maxChars);
    const lines = text.trimEnd();
    return start === 0 ? lines : lines.slice(lines.indexOf('\n') + 1);
  }

  private slice(offset: number, maxChars: number) {
    const tailStart = this.scrolled - this.tail.length;
    const end = this.tail + this.screen.text;
    const [base, kept] =
      tailStart === this.head.length
        ? [0, this.head + end]
        : offset < this.head.length
          ? [0, this.head]
          : [tailStart, end];
    const from = Math.min(Math.max(offset - base, 0), kept.length);
    const text = head(kept.slice(from), maxChars);
    const to = from + text.length;
    return {
      text,
      start: base + from,
      before: kept.slice(Math.max(0, from - MAX_VALUE_CHARS), from),
      after: kept.slice(to, to + MAX_VALUE_CHARS),
    };
  }

  private keep(text: string): void {
    const room = KEPT_CHARS - this.head.length;
    this.scrolled += text.length;
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    if (this.tail.length > 2 * KEPT_CHARS) this.tail = this.tail.slice(-KEPT_CHARS);
  }
}
