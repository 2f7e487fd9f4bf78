import { hash } from 'node:crypto';
import { splitLines } from './lines';
import type { Place } from './paths';

type Range = [from: number, to: number];

/** What one agent has seen of each file, so that it never overwrites text it does not know. */
export class ReadTracker {
  private readonly seen = new Map<string, { hash: string; ranges: Range[] }>();
  /** Files read in this step. In "read a, write a", the model wrote both calls before it saw `a`. */
  private readonly undelivered = new Set<string>();

  /** Notes whole lines of `text` as seen, both ends included. Without a range, all of it. */
  saw(place: Place, text: string, fromLine = 1, toLine = Infinity): void {
    const hash = hashText(text);
    const earlier = this.seen.get(place.real);
    const ranges = earlier?.hash === hash ? earlier.ranges : [];
    if (reach(ranges) < toLine) this.undelivered.add(place.real);
    ranges.push([fromLine, toLine]);
    this.seen.set(place.real, { hash, ranges: ranges.sort(([a], [b]) => a - b) });
  }

  /** An agent that had read all of a file need not read it again after its own edit. */
  wrote(place: Place, before: string | undefined, after: string): void {
    if (before && !this.isCurrent(place, before)) return;
    this.seen.set(place.real, { hash: hashText(after), ranges: [[1, Infinity]] });
  }

  /** Call it when a step starts: what was read until now counts as seen by the model. */
  deliver(): void {
    this.undelivered.clear();
  }

  /** Whether all of exactly this text has been read, perhaps over several pages. */
  isCurrent(place: Place, text: string): boolean {
    const reading = this.seen.get(place.real);
    return reading?.hash === hashText(text) && reach(reading.ranges) >= splitLines(text).length;
  }

  /** Whether the model had all of it when it wrote the calls that are running. */
  isKnown(place: Place, text: string): boolean {
    return !this.undelivered.has(place.real) && this.isCurrent(place, text);
  }

  clear(): void {
    this.seen.clear();
  }
}

/** The last line up to which sorted ranges leave no gap. */
function reach(ranges: Range[]): number {
  return ranges.reduce((last, [from, to]) => (from <= last + 1 ? Math.max(last, to) : last), 0);
}

function hashText(text: string): string {
  return hash('sha256', text, 'base64');
}
