import { createHash } from 'node:crypto';
import { lstatSync, readFileSync } from 'node:fs';
import { createPacer } from '../../common/pace';
import { decode } from '../../files/encoding';
import { getGrammar, MAX_SOURCE_BYTES } from '../grammars';
import type { Facts } from '../languages/language';
import { Codebase } from '../languages/codebase';
import type { FolderRequest } from '../messages';
import { getRole, isMarkedGenerated } from '../roles';
import type { CodeMap, MapOptions, SkipReason } from '../types';
import type { SourceParser } from './parser';

const MAX_FILES = 20_000;
const MAX_BYTES = 100 * 1024 * 1024;
/** Lines that are this long on average were not written by a person. */
const MINIFIED_LINE = 300;
/** A file this new can change again without its time changing, on a coarse file system. */
const SETTLE_MS = 2000;
const PROGRESS_MS = 200;

export interface Loaded extends Pick<CodeMap, 'skipped' | 'complete'> {
  project: Codebase;
}

type Parsed = { facts: Facts; lines: number; size: number; isGenerated: boolean } | SkipReason;

/** What was parsed, by path. A file is read again if its stamp differs, and parsed if its hash does. */
export class SourceCache {
  private readonly entries = new Map<string, { stamp?: string; hash: string; parsed: Parsed }>();

  constructor(private readonly parser: SourceParser) {}

  async load(request: FolderRequest, { signal, onProgress }: MapOptions): Promise<Loaded> {
    if (this.entries.size > 2 * MAX_FILES) this.entries.clear();
    const project = new Codebase(request);
    const all = listSources(request.names);
    const wanted = all.slice(0, MAX_FILES);
    const skipped = { broken: 0, minified: 0, huge: 0 };
    const pace = createPacer(signal);
    let [done, bytes, reportAt] = [0, 0, 0];
    for (const { name, role } of wanted) {
      if (bytes > MAX_BYTES) break;
      await pace();
      if (performance.now() > reportAt) {
        onProgress?.(done, wanted.length);
        reportAt = performance.now() + PROGRESS_MS;
      }
      const path = project.locate(name);
      const parsed = await this.read(path, request.unsaved.get(name), request.encoding);
      done++;
      if (typeof parsed === 'string') {
        skipped[parsed]++;
        continue;
      }
      const { facts, lines, size, isGenerated } = parsed;
      bytes += size;
      const isHandWritten = !isGenerated || role !== 'source';
      project.add({ ...facts, path, name, lines, role: isHandWritten ? role : 'generated' });
    }
    onProgress?.(done, wanted.length);
    return { project, skipped, complete: done === all.length };
  }

  private async read(path: string, unsaved: string | undefined, encoding: string): Promise<Parsed> {
    const known = this.entries.get(path);
    let [text, stamp] = [unsaved, undefined as string | undefined];
    if (text === undefined) {
      try {
        const stats = lstatSync(path);
        if (!stats.isFile()) return 'broken';
        if (stats.size > MAX_SOURCE_BYTES) return 'huge';
        if (Date.now() - stats.ctimeMs > SETTLE_MS) {
          stamp = `${stats.mtimeMs} ${stats.ctimeMs} ${stats.size} ${encoding}`;
          if (known?.stamp === stamp) return known.parsed;
        }
        text = decode(readFileSync(path), encoding);
      } catch {
        // Deleted since it was listed, or not ours to read.
        return 'broken';
      }
    }
    const hash = createHash('sha1').update(text).digest('base64');
    const parsed = known?.hash === hash ? known.parsed : await this.parse(path, text);
    this.entries.set(path, { stamp, hash, parsed });
    return parsed;
  }

  private async parse(path: string, text: string): Promise<Parsed> {
    if (text.length > MAX_SOURCE_BYTES) return 'huge';
    if (text.includes('\0')) return 'broken';
    const lines = countLines(text);
    const isDense = text.length > MINIFIED_LINE * Math.max(lines, 5);
    if (isDense || /[.-]min\.[cm]?js$/.test(path)) return 'minified';
    const facts = await this.parser.read(path, text);
    // Macros and half-typed lines are errors too, so what can be read around them is kept.
    if (!facts || (facts.hasErrors && !facts.symbols[0] && !facts.imports[0])) return 'broken';
    // A copy, since each slice of the text would keep all of it in memory.
    const copy = JSON.parse(JSON.stringify(facts)) as Facts;
    return { facts: copy, lines, size: text.length, isGenerated: isMarkedGenerated(text) };
  }
}

/** The project's own source comes first, so that a partial map leaves out the rest. */
function listSources(names: string[]) {
  const all = names
    .filter(getGrammar)
    .sort()
    .map((name) => ({ name, role: getRole(name) }));
  return [
    ...all.filter(({ role }) => role === 'source'),
    ...all.filter(({ role }) => role !== 'source'),
  ];
}

function countLines(text: string): number {
  let lines = text.endsWith('\n') || text === '' ? 0 : 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}
