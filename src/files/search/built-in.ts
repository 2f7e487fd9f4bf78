import { open, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { createContext, Script } from 'node:vm';
import { decoded, encodingOfFile, records, streamBytes } from '../text-stream';
import { badPattern, type Engine, type Hit, type Search } from './engine';

const FILES_AT_ONCE = 16;
/** How long a pattern may take over one batch of lines. */
const MATCH_TIMEOUT_MS = 1000;

type Matcher = (name: string, lines: string[], firstLine: number) => Hit[];

/** Stands in for ripgrep where there is none. */
export const builtInEngine: Engine = {
  files: (folder, signal) => folder.walk('file', signal),
  async *search(target, search, wanted) {
    const match = createMatcher(search.pattern);
    const stats = await stat(join(target.root, target.name)).catch(() => undefined);
    const batches = stats?.isFile() ? [[target.name]] : target.walk('file', search.signal);
    yield* Readable.from(batches)
      .flatMap((names: string[]) => names.filter(wanted))
      .flatMap((name: string) => searchFile(target.root, name, match, search), {
        concurrency: FILES_AT_ONCE,
      });
  },
  searchText: (name, text, { pattern }) =>
    Readable.from(createMatcher(pattern)(name, text.replace(/\n$/, '').split('\n'), 1)),
};

async function searchFile(root: string, name: string, match: Matcher, search: Search) {
  const hits: Hit[] = [];
  const file = await open(join(root, name)).catch(() => undefined);
  if (!file) return hits;
  try {
    const encoding = await encodingOfFile(file, search.encoding);
    let line = 1;
    const chunks = untilBinary(decoded(streamBytes(file, 0, search.signal), encoding));
    for await (const lines of records(chunks, '\n')) {
      if (hits.length >= search.limit) break;
      hits.push(...match(name, lines, line).slice(0, search.limit));
      line += lines.length;
    }
    return hits;
  } finally {
    await file.close();
  }
}

async function* untilBinary(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const chunk of chunks) {
    if (chunk.includes('\0')) return;
    yield chunk;
  }
}

/** Matches inside a script, the one place where a runaway expression can be interrupted. */
function createMatcher(pattern: string): Matcher {
  const context = createContext({ expression: compile(pattern) });
  const script = new Script('((it) => lines.map((line) => line.search(it)))(expression)');
  let tooSlow: Error | undefined;
  return (name, rawLines, firstLine) => {
    if (tooSlow) throw tooSlow;
    const lines = (context.lines = rawLines.map((line) => line.replace(/\r$/, '')));
    try {
      const starts = script.runInContext(context, { timeout: MATCH_TIMEOUT_MS }) as number[];
      return lines.flatMap((text, index) => {
        const column = (starts[index] ?? -1) + 1;
        return column > 0 ? [{ name, line: firstLine + index, column, text }] : [];
      });
    } catch (cause) {
      throw (tooSlow = new Error('The pattern is too slow. Avoid nested repeats.', { cause }));
    }
  };
}

function compile(pattern: string): RegExp {
  const source = pattern.replace(/^\(\?i\)/, '');
  // Unicode mode rejects escapes such as \" and \-, so it is on only where it is needed.
  const needsUnicode = /\\p\{|[\u{10000}-\u{10ffff}]/iu.test(source);
  try {
    return new RegExp(source, `s${source === pattern ? '' : 'i'}${needsUnicode ? 'u' : ''}`);
  } catch (error) {
    throw badPattern((error as Error).message);
  }
}
