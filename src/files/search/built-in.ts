import { createContext, Script } from 'node:vm';
import { createPacer } from '../../common/pace';
import { records } from '../text-stream';
import { badPattern, type Engine } from './engine';

const LINES_AT_ONCE = 2000;
/** How long a pattern may take over one batch of lines. */
const MATCH_TIMEOUT_MS = 1000;

/** Stands in for ripgrep where there is none. */
export const builtInEngine: Engine = {
  files: (folder, signal) => folder.walk('file', signal),
  candidates: (folder, _prefilter, signal) => folder.walk('file', signal),
  async *match(text, pattern, signal) {
    const findStarts = createMatcher(pattern);
    const pace = createPacer(signal);
    let line = 0;
    for await (const batch of records(text, '\n')) {
      for (let from = 0; from < batch.length; from += LINES_AT_ONCE) {
        await pace();
        const lines = batch.slice(from, from + LINES_AT_ONCE);
        for (const [index, start] of findStarts(lines).entries()) {
          line++;
          if (start >= 0) yield { line, column: start + 1, text: lines[index]! };
        }
      }
    }
  },
};

/** Matches inside a script, the one place where a runaway expression can be interrupted. */
function createMatcher(pattern: string): (lines: string[]) => number[] {
  const context = createContext({ expression: compile(pattern) });
  const script = new Script('((it) => lines.map((line) => line.search(it)))(expression)');
  return (lines) => {
    context.lines = lines;
    try {
      return script.runInContext(context, { timeout: MATCH_TIMEOUT_MS }) as number[];
    } catch (cause) {
      throw new Error('The pattern is too slow. Avoid nested repeats.', { cause });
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
