import { Readable } from 'node:stream';
import type { Place } from '../paths';
import type { Match, Query } from '../types';
import type { Engine } from './engine';

const FILES_AT_ONCE = 8;

type Text = Iterable<string> | AsyncIterable<string>;

/** Matches the files as one long text, so that one process serves however many there are. */
export async function* matchFiles(
  engine: Engine,
  places: Iterable<Place> | AsyncIterable<Place>,
  open: (place: Place) => Promise<Text>,
  { pattern, firstOnly }: Query,
  signal: AbortSignal,
): AsyncGenerator<Match> {
  const files: { place: Place; linesBefore: number; isDone: boolean }[] = [];

  async function* joinTexts(): AsyncGenerator<string> {
    const opened = Readable.from(places).map(
      async (place: Place) => ({ place, text: await open(place) }),
      { concurrency: FILES_AT_ONCE },
    ) as AsyncIterable<{ place: Place; text: Text }>;
    let lines = 0;
    for await (const { place, text } of opened) {
      const file = { place, linesBefore: lines, isDone: false };
      files.push(file);
      let last = '\n';
      for await (const piece of text) {
        if (file.isDone) break;
        for (let at = piece.indexOf('\n'); at >= 0; at = piece.indexOf('\n', at + 1)) lines++;
        last = piece.at(-1) ?? last;
        yield piece;
      }
      if (last === '\n') continue;
      lines++;
      yield '\n';
    }
  }

  let index = 0;
  for await (const hit of engine.match(joinTexts(), pattern, signal)) {
    while ((files[index + 1]?.linesBefore ?? Infinity) < hit.line) index++;
    const file = files[index]!;
    if (file.isDone) continue;
    file.isDone = firstOnly ?? false;
    yield { ...hit, place: file.place, line: hit.line - file.linesBefore };
  }
}
