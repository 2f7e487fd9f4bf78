import { spawn } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { records } from '../text-stream';
import { MAX_FILE_BYTES } from '../types';
import { badPattern, type Decoding, type Engine, type Prefilter } from './engine';
import type { Folder } from './folder';

const COMMON = ['--no-config', '--no-messages', '--no-ignore-messages', '--null'];
const WALK = [
  '--hidden',
  '--with-filename',
  '--glob=!.git',
  '--path-separator=/',
  '--no-require-git',
  '--no-ignore-global',
  '--no-ignore-parent',
];
const SIFT = ['--engine=auto', '--crlf', '--binary', '--max-count=1', '--max-columns=1'];
// Not --json, which prints every match in a line however long the line is.
const MATCH = [
  '--engine=auto',
  '--text',
  '--encoding=none',
  '--line-buffered',
  '--column',
  // It leaves the column out after some look-behinds, so a colon could be the text's own.
  '--field-match-separator=\uFFFF',
  `--max-columns=${MAX_FILE_BYTES}`,
  '--max-columns-preview',
];
const BINARY_NOTICE = /^(.*): binary file matches \(found "\\0" byte around offset (\d+)\)\r?$/s;
/** A NUL within so many bytes makes a file binary. A later one does not. */
const TEXT_TEST_BYTES = 512;
/** Windows allows 32,767 for a whole command line. */
const MAX_PATH_CHARS = 20_000;
/** ASCII words, which are found in the bytes whatever the encoding. */
const PLAIN_PATTERN = /^(\(\?i\))?([\w |()'"=:,;<>/-]|\\[!-/:-@[-^{-~])*$/;

export function ripgrepEngine(program: string): Engine {
  async function* run(args: string[], signal: AbortSignal, cwd?: string, input?: Readable) {
    const child = spawn(program, [...COMMON, ...args], { cwd, signal, windowsHide: true });
    let complaint = '';
    child.stderr.setEncoding('utf8').on('data', (text: string) => (complaint += text));
    // It stops reading its input when it is killed or rejects the pattern.
    child.stdin.on('error', () => undefined);
    if (input) input.pipe(child.stdin);
    else child.stdin.end();
    const failure = new Promise<Error | undefined>((resolve) => {
      input?.on('error', (error) => {
        resolve(error);
        child.kill();
      });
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
      input?.destroy();
    }
  }

  /**
   * Left alone, ripgrep would obey ignore files above the repository, so it is handed the rules.
   * It searches the `files` that it is given whatever those say.
   */
  async function* runIn(folder: Folder, args: string[], signal: AbortSignal, files: string[] = []) {
    const { top, prefix } = folder.base;
    const scratch = await mkdtemp(join(tmpdir(), 'loupe-'));
    try {
      await writeFile(join(scratch, 'ignore'), folder.rules.lines.join('\n'));
      const rules = [`--ignore-file=${join(scratch, 'ignore')}`];
      if (!folder.rules.obeysIgnoreFiles) rules.push('--no-ignore');
      const paths = (files.length > 0 ? files : [folder.name]).map((name) => `./${prefix}${name}`);
      yield* run([...WALK, ...rules, ...args, '--', ...paths], signal, top);
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }

  return {
    async *files(folder, signal) {
      const tracked = new Set(await folder.listTrackedIgnored(signal));
      for await (const paths of records(runIn(folder, ['--files'], signal), '\0')) {
        yield nameFromRoot(folder, paths).filter((name) => !tracked.has(name));
      }
      yield [...tracked];
    },
    async *candidates(folder, prefilter, signal) {
      const seen = new Set<string>();
      const tracked = splitForCommandLine(folder, await folder.listTrackedIgnored(signal));
      for (const files of [[], ...tracked]) {
        for (const encoding of listEncodings(prefilter)) {
          const args = [...listPrefilterArguments(prefilter), `--encoding=${encoding}`];
          for await (const paths of parsePaths(runIn(folder, args, signal, files))) {
            const names = nameFromRoot(folder, paths);
            yield names.filter((name) => !seen.has(name));
            for (const name of names) seen.add(name);
          }
        }
      }
    },
    async *match(text, pattern, signal) {
      const input = Readable.from(text, { highWaterMark: 1 });
      const output = run([...MATCH, '--regexp', pattern, '--', '-'], signal, undefined, input);
      for await (const batch of records(output, '\n')) {
        for (const record of batch) {
          const [start = '', line, byte = 1] = /^(\d+)\uFFFF(?:(\d+)\uFFFF)?/.exec(record) ?? [];
          const text = record.slice(start.length);
          const column = Buffer.from(text).toString('utf8', 0, Number(byte) - 1).length + 1;
          yield { line: Number(line), column, text };
        }
      }
    },
  };
}

function nameFromRoot({ base }: Folder, paths: string[]): string[] {
  return paths.map((path) => path.slice('./'.length + base.prefix.length));
}

function splitForCommandLine({ base }: Folder, names: string[]): string[][] {
  const batches: string[][] = [];
  let chars = Infinity;
  for (const name of names) {
    if (chars > MAX_PATH_CHARS) {
      batches.push([]);
      chars = 0;
    }
    batches.at(-1)!.push(name);
    chars += ` "./${base.prefix}${name}"`.length;
  }
  return batches;
}

/** Told of UTF-16, ripgrep uses it even after a UTF-8 BOM, so UTF-8 has its own pass. */
function listEncodings({ decoding: { usual } }: Prefilter): string[] {
  return usual.startsWith('utf16') ? [usual.replace('utf', 'utf-'), 'utf-8'] : ['utf-8'];
}

/** Matches in a file that `read_file` may decode otherwise than ripgrep, which reads UTF-8. */
function getEncodingSign({ usual, varies }: Decoding): string | undefined {
  if (!usual.startsWith('utf8')) return '[^\\x00-\\x7F]';
  return varies ? '\uFFFD' : undefined;
}

/** Besides the pattern, it looks for signs that a file's shown text is not what ripgrep sees. */
function listPrefilterArguments({ pattern, decoding, ending }: Prefilter): string[] {
  const otherEncoding = !PLAIN_PATTERN.test(pattern) && getEncodingSign(decoding);
  const signs = {
    notebook: '"cell_type"',
    secondBom: '\uFEFF',
    // Only so that a binary file ends early: text may hold a NUL, so that does not end it.
    binary: '\\x01',
    ...(otherEncoding && { otherEncoding }),
  };
  return [
    ...SIFT,
    // As a file type, because --glob overrides ignore files.
    ...(ending ? [`--type-add=wanted:*${ending}`, '--type=wanted'] : []),
    ...[pattern, ...Object.values(signs)].flatMap((each) => ['--regexp', each]),
  ];
}

/** Parses `./name NUL text`, or the notice of a NUL. A name may hold line feeds. */
async function* parsePaths(output: AsyncIterable<string>): AsyncGenerator<string[]> {
  let unfinished = '';
  for await (const batch of records(output, '\n')) {
    const names: string[] = [];
    for (const line of batch) {
      const record = unfinished + line;
      const [, name, nul = Infinity] = /^(.*?)\0/s.exec(record) ?? BINARY_NOTICE.exec(record) ?? [];
      unfinished = name === undefined ? `${record}\n` : '';
      if (name && Number(nul) >= TEXT_TEST_BYTES) names.push(name);
    }
    yield names;
  }
}

function explain(complaint: string): Error {
  if (/literal .*\\n.* not allowed/.test(complaint)) {
    return new Error('Bad pattern: it is matched against one line at a time, so leave out \\n.');
  }
  const reason = /^error: (.*)/m.exec(complaint)?.[1];
  return reason ? badPattern(reason) : new Error(`ripgrep failed: ${complaint}`);
}
