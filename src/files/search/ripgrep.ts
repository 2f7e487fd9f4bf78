import { spawn } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { records } from '../text-stream';
import { MAX_FILE_BYTES } from '../types';
import { badPattern, type Engine, type Hit, type Search } from './engine';
import type { Folder } from './folder';

const COMMON = ['--no-config', '--no-messages', '--no-ignore-messages', '--null'];
const WALK = [
  '--hidden',
  '--glob=!.git',
  '--path-separator=/',
  '--no-require-git',
  '--no-ignore-global',
  '--no-ignore-parent',
];
// Not --json, which prints every match in a line however long the line is.
const MATCH = [
  '--engine=auto',
  '--crlf',
  '--with-filename',
  '--no-heading',
  '--column',
  `--max-columns=${MAX_FILE_BYTES}`,
  '--max-columns-preview',
];
const BINARY_NOTICE = /\(found "\\0" byte around offset \d+\)\r?$/;

export function ripgrepEngine(program: string): Engine {
  async function* run(args: string[], signal: AbortSignal, cwd?: string, input?: string) {
    const child = spawn(program, [...COMMON, ...args], { cwd, signal, windowsHide: true });
    let complaint = '';
    child.stderr.setEncoding('utf8').on('data', (text: string) => (complaint += text));
    // It stops reading its input when it is killed or rejects the pattern.
    child.stdin.on('error', () => undefined).end(input);
    const failure = new Promise<Error | undefined>((resolve) => {
      child.on('error', resolve).on('close', (code, killer) => {
        if (killer) resolve(new Error(`ripgrep was ended by ${killer}.`));
        // Unreadable files also give code 2, but without a complaint.
        resolve(code === 2 && complaint ? explain(complaint.trim()) : undefined);
      });
    });
    try {
      yield* child.stdout.setEncoding('utf8') as AsyncIterable<string>;
      const error = await failure;
      if (error) throw error;
    } finally {
      child.kill();
    }
  }

  /** Left alone, ripgrep would obey ignore files above the root, so it is handed those below. */
  async function* runIn({ root, name, rules }: Folder, args: string[], signal: AbortSignal) {
    const scratch = rules.length > 0 ? await mkdtemp(join(tmpdir(), 'loupe-')) : undefined;
    try {
      if (scratch) await writeFile(join(scratch, 'ignore'), rules.join('\n'));
      const inherited = scratch ? [`--ignore-file=${join(scratch, 'ignore')}`] : [];
      yield* run([...WALK, ...inherited, ...args, '--', `./${name}`], signal, root);
    } finally {
      if (scratch) await rm(scratch, { recursive: true, force: true });
    }
  }

  return {
    async *files(folder, signal) {
      for await (const names of records(runIn(folder, ['--files'], signal), '\0')) {
        yield names.map((name) => name.slice('./'.length));
      }
    },
    search(target, search) {
      const encoding = search.encoding === 'utf-8' ? 'auto' : search.encoding;
      const args = [...matching(search), `--encoding=${encoding}`, ...narrowing(search.glob)];
      return parseHits(runIn(target, args, search.signal));
    },
    async *searchText(name, text, search) {
      const output = run([...matching(search), '--', '-'], search.signal, undefined, text);
      for await (const hit of parseHits(output)) yield { ...hit, name };
    },
  };
}

function matching({ pattern, limit }: Search): string[] {
  return [...MATCH, `--max-count=${limit}`, '--regexp', pattern];
}

/** Skips files by a glob's last segment. As a file type, because --glob overrides ignore files. */
function narrowing(glob = ''): string[] {
  const name = /^(?:[\w*./-]*\/)?([\w*.-]*(?:\{[\w.-]+(?:,[\w.-]+)+\})?)$/.exec(glob)?.[1];
  return name && !name.includes('**') ? [`--type-add=wanted:${name}`, '--type=wanted'] : [];
}

/** Parses `./name NUL line:column:text`, in which the name may hold line feeds. */
async function* parseHits(output: AsyncIterable<string>): AsyncGenerator<Hit> {
  let nameSoFar = '';
  for await (const batch of records(output, '\n')) {
    for (const record of batch) {
      const [start, name, line, byte] = /^([^\0]*)\0(\d+):(\d+):/.exec(record) ?? [];
      if (start === undefined) {
        nameSoFar = BINARY_NOTICE.test(record) ? '' : `${nameSoFar}${record}\n`;
        continue;
      }
      const text = record.slice(start.length).replace(/\r$/, '');
      const column = Buffer.from(text).toString('utf8', 0, Number(byte) - 1).length + 1;
      yield { name: `${nameSoFar}${name}`.slice('./'.length), line: Number(line), column, text };
      nameSoFar = '';
    }
  }
}

function explain(complaint: string): Error {
  if (/literal .*\\n.* not allowed/.test(complaint)) {
    return new Error('Bad pattern: it is matched against one line at a time, so leave out \\n.');
  }
  const reason = /^error: (.*)/m.exec(complaint)?.[1];
  return reason ? badPattern(reason) : new Error(`ripgrep failed: ${complaint}`);
}
