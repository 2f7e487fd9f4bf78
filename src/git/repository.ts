import { execFile } from 'node:child_process';
import { devNull } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import * as l10n from '@vscode/l10n';
import which from 'which';

const TIMEOUT_MS = 20_000;
const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
const BLOBS_AT_ONCE = 500;
const BASE_BRANCHES = [
  'origin/HEAD',
  'origin/main',
  'origin/master',
  'main',
  'master',
  'develop',
  'trunk',
];

/** The ids of a file's content on two sides. Each is absent where there is no such file. */
export interface Difference {
  before?: string;
  after?: string;
}

/** Reads a git repository without letting its configuration start a program. */
export class Repository {
  private readonly overrides = new Map([
    ['core.fsmonitor', 'false'],
    ['core.hooksPath', devNull],
    ['core.quotePath', 'false'],
    ['protocol.allow', 'never'],
  ]);

  private constructor(
    private readonly program: string,
    private readonly folder: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** Undefined if the folder is in none. */
  static async open(folder: string, env = process.env): Promise<Repository | undefined> {
    const repository = new Repository(await findGit(env.PATH ?? ''), folder, env);
    try {
      await repository.run('rev-parse', '--show-toplevel');
    } catch (error) {
      if (/not a git repository/i.test((error as Error).message)) return undefined;
      throw error;
    }
    // An older git ignores the overrides, and would run what the repository names.
    const [, major, minor] = /(\d+)\.(\d+)/.exec(await repository.run('version')) ?? [];
    if (!(Number(major) * 100 + Number(minor) >= 231)) {
      throw new Error(l10n.t('Loupe needs Git 2.31 or later. Update it, and try again.'));
    }
    // The user's own filters, such as that of Git LFS, stay.
    const names = await repository.list('config', '--show-scope', '--name-only', '--list', '-z');
    for (let at = 0; at < names.length; at += 2) {
      const [scope, name = ''] = names.slice(at, at + 2);
      if (scope === 'global' || scope === 'system' || !name.startsWith('filter.')) continue;
      repository.overrides.set(name, name.endsWith('.required') ? 'false' : '');
    }
    return repository;
  }

  async run(...args: string[]): Promise<string> {
    return (await this.execute(args)).toString();
  }

  /** The files below the folder that differ between two commits, or a commit and the index. */
  async compare(from: string, to?: string): Promise<Map<string, Difference>> {
    const command = to ? ['diff-tree', '-r'] : ['diff-index', '--cached'];
    const options = ['-z', '--raw', '--no-renames', '--relative', '--ignore-submodules'];
    const fields = await this.list(...command, ...options, from, ...(to ? [to] : []), '--');
    const differences = new Map<string, Difference>();
    for (let at = 0; at < fields.length; at += 2) {
      // As in `:100644 100644 OLD NEW M`. An id of zeros stands for no file.
      const ids = fields[at]!.split(' ').slice(2, 4);
      const [before, after] = ids.map((id) => (/[^0]/.test(id) ? id : undefined));
      differences.set(fields[at + 1]!, { before, after });
    }
    return differences;
  }

  /** Like `compare`. If `from` is not known, or no longer there, every file differs. */
  async compareSince(from: string | undefined, to: string): Promise<Map<string, Difference>> {
    if (from === to) return new Map();
    const known = from && (await this.compare(from, to).catch(() => undefined));
    return known || this.compare(await this.findEmptyTree(), to);
  }

  /** Those of the paths that git stores otherwise than they are on disk, as with LFS. */
  async listFiltered(paths: readonly string[]): Promise<Set<string>> {
    if (paths.length === 0) return new Set();
    const args = ['check-attr', '--stdin', '-z', 'filter', 'working-tree-encoding'];
    const fields = String(await this.execute(args, `${paths.join('\0')}\0`)).split('\0');
    // Each answer is a path, an attribute and its value.
    const isSet = (at: number) => !['unspecified', 'unset', undefined].includes(fields[at + 2]);
    return new Set(fields.filter((_, at) => at % 3 === 0 && isSet(at)));
  }

  /** The stored contents of these ids. One that git lacks is left out. */
  async readBlobs(ids: readonly string[]): Promise<Map<string, Buffer>> {
    const blobs = new Map<string, Buffer>();
    for (let from = 0; from < ids.length; from += BLOBS_AT_ONCE) {
      const input = `${ids.slice(from, from + BLOBS_AT_ONCE).join('\n')}\n`;
      const output = await this.execute(['cat-file', '--batch'], input);
      // Each is a line `ID blob SIZE` and then the content, or a line `ID missing`.
      for (let at = 0; at < output.length;) {
        const end = output.indexOf('\n', at) + 1;
        const [id = '', , size] = output.toString('latin1', at, end).split(' ');
        if (size) blobs.set(id, output.subarray(end, end + Number(size)));
        at = size ? end + Number(size) + 1 : end;
      }
    }
    return blobs;
  }

  private execute(args: string[], input = ''): Promise<Buffer> {
    const overrides = [...this.overrides].flatMap(([key, value], at) => [
      [`GIT_CONFIG_KEY_${at}`, key] as const,
      [`GIT_CONFIG_VALUE_${at}`, value] as const,
    ]);
    const env = {
      ...this.env,
      ...Object.fromEntries(overrides),
      GIT_CONFIG_COUNT: String(this.overrides.size),
      GIT_OPTIONAL_LOCKS: '0',
      GIT_NO_LAZY_FETCH: '1',
      LC_ALL: 'C',
    };
    const options = {
      cwd: this.folder,
      env,
      timeout: TIMEOUT_MS,
      maxBuffer: MAX_OUTPUT_BYTES,
      windowsHide: true,
      encoding: 'buffer' as const,
    };
    return new Promise((resolve, reject) => {
      execFile(this.program, args, options, (error, stdout, stderr) =>
        error
          ? reject(new Error(l10n.t('Git failed: {0}', String(stderr).trim() || error.message)))
          : resolve(stdout),
      )
        .stdin?.on('error', () => undefined)
        .end(input);
    });
  }

  /** For output that is separated by NUL. */
  async list(...args: string[]): Promise<string[]> {
    return (await this.run(...args)).split('\0').filter(Boolean);
  }

  /** Before the first commit, the empty tree. */
  async findHead(): Promise<string> {
    const head = await this.run('rev-parse', '--verify', 'HEAD').catch(() => this.findEmptyTree());
    return head.trim();
  }

  private async findEmptyTree(): Promise<string> {
    return (await this.run('hash-object', '-t', 'tree', '--stdin')).trim();
  }

  /** The main branch and the commit at which this one left it, if it has commits of its own. */
  async findBase(): Promise<{ name: string; commit: string } | undefined> {
    for (const name of BASE_BRANCHES) {
      const commit = (await this.run('merge-base', 'HEAD', name).catch(() => '')).trim();
      if (!commit) continue;
      if (commit === (await this.findHead())) return undefined;
      return { name: (await this.run('rev-parse', '--abbrev-ref', name)).trim(), commit };
    }
    return undefined;
  }
}

/** A relative entry on PATH would let a repository supply the program. */
async function findGit(searchPath: string): Promise<string> {
  for (const folder of searchPath.split(delimiter).filter(isAbsolute)) {
    const program = await which(join(folder, 'git'), { nothrow: true });
    if (program) return program;
  }
  throw new Error(l10n.t('Git was not found. Install it, and restart the editor.'));
}
