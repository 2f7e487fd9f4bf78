import { createHash } from 'node:crypto';
import { splitLines } from './lines';
import type { Place } from './workspace';

type Range = [from: number, to: number];

/** What one agent has seen of each file, so that it never overwrites text it does not know. */
export class Readings {
  private readonly seen = new Map<string, { hash: string; ranges: Range[] }>();

  /** Notes whole lines of `text` as seen, both ends included. Without a range, all of it. */
  saw(place: Place, text: string, fromLine = 1, toLine = Infinity): void {
    const hash = hashOf(text);
    const earlier = this.seen.get(place.real);
    const ranges = earlier?.hash === hash ? earlier.ranges : [];
    ranges.push([fromLine, toLine]);
    this.seen.set(place.real, { hash, ranges: ranges.sort(([a], [b]) => a - b) });
  }

  /** Whether all of exactly this text has been seen, perhaps over several pages. */
  isCurrent(place: Place, text: string): boolean {
    const reading = this.seen.get(place.real);
    if (reading?.hash !== hashOf(text)) return false;
    let reached = 0;
    for (const [from, to] of reading.ranges) {
      if (from <= reached + 1) reached = Math.max(reached, to);
    }
    return reached >= splitLines(text).length;
  }

  clear(): void {
    this.seen.clear();
  }
}

function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('base64');
}
