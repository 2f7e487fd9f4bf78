import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** The lines of each file. No line is written twice, and each ends with its writer's name. */
export type Files = Map<string, string[]>;

const GIT_CONFIG = `[user]
name = T
email = t@example.com
[maintenance]
auto = false
[pull]
rebase = false
`;

/** Three files on `main`, a branch `other`, and three commits to pull. Merges keep both sides. */
const PREPARE = `git init -q -b main --template=
printf %s '${GIT_CONFIG}' >>.git/config
mkdir .git/info d; echo '* merge=union' >.git/info/attributes
lines() { for n in $2; do echo "$1$n $3"; done; }
commit() { git add -A; git commit -qm Change; }
lines A '1 2 3 4 5 6' base >a; lines B '1 2 3 4' base >b; lines E '1 2 3' base >d/e; commit
git switch -qc other; lines O 1 other >>b; lines O '2 3' other >o; commit
git switch -qc upstream main; lines P 1 pull >>a; commit; git tag up0
lines P '2 3' pull >d/p; commit; git tag up1
lines B '2 3 4' base >b; lines P 4 pull >>d/e; commit; git tag up2
git switch -q main; git repack -adq`;

let prepared: string | undefined;

/** A repository, as the user's own programs see it. */
export class Folder {
  readonly root = createTemporary();
  /** A command that reads this pipe waits until the user has written. */
  readonly gate = join(prepare(), 'gate');
  private stored?: { stamp: number; lines: Map<string, Set<string>> };

  constructor() {
    fs.cpSync(join(prepare(), 'repository'), this.root, { recursive: true });
  }

  read(): Files {
    const files = list(this.root, '').filter(([, stats]) => stats.isFile());
    return new Map(
      files.map(([path]) => [path, toLines(fs.readFileSync(join(this.root, path), 'utf8'))]),
    );
  }

  /** Without lines, deletes it. */
  write(path: string, lines?: string[]): void {
    const file = join(this.root, path);
    if (!lines) return fs.rmSync(file);
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, toText(lines));
  }

  /** Git may refuse, as it would a user. */
  tryShell(command: string): boolean {
    try {
      shell(command, this.root);
      return true;
    } catch {
      return false;
    }
  }

  readStored(place: 'index' | 'HEAD'): Set<string> {
    // Git locks the index or HEAD there whenever it changes either.
    const { ctimeMs: stamp } = fs.statSync(join(this.root, '.git'));
    if (this.stored?.stamp !== stamp) this.stored = { stamp, lines: new Map() };
    const { lines } = this.stored;
    const command = `git grep -h -e '' ${place === 'index' ? '--cached' : place} || [ $? = 1 ]`;
    if (!lines.has(place)) lines.set(place, new Set(toLines(shell(command, this.root))));
    return lines.get(place)!;
  }

  /** Changes with any write in `.git`, even of a file that is gone again. */
  stampGit(): string {
    const git = join(this.root, '.git');
    const all = [['', fs.statSync(git)] as const, ...list(git, '')];
    return all.map(([path, { ino, size, ctimeMs }]) => [path, ino, size, ctimeMs]).join('\n');
  }

  remove(): void {
    // After a failure, the user may still be waiting for a command.
    fs.closeSync(fs.openSync(this.gate, 'r+'));
    fs.rmSync(this.root, { recursive: true, force: true });
  }
}

export const toLines = (text: string) => text.split('\n').filter(Boolean);
export const toText = (lines: string[]) => lines.map((line) => `${line}\n`).join('');

function prepare(): string {
  if (prepared) return prepared;
  const folder = (prepared = createTemporary());
  process.once('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  shell(`set -e; mkfifo gate; mkdir repository; cd repository; ${PREPARE}`, folder);
  return folder;
}

function createTemporary(): string {
  return fs.realpathSync.native(fs.mkdtempSync(join(tmpdir(), 'loupe-day-')));
}

function shell(command: string, cwd: string): string {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_OPTIONAL_LOCKS: '0' };
  return execFileSync('/bin/sh', ['-c', command], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
}

function list(root: string, prefix: string): [string, fs.Stats][] {
  const names = fs.readdirSync(join(root, prefix)).filter((name) => name !== '.git');
  return names.sort().flatMap((name): [string, fs.Stats][] => {
    const path = prefix + name;
    const stats = fs.lstatSync(join(root, path));
    return [[path, stats], ...(stats.isDirectory() ? list(root, `${path}/`) : [])];
  });
}
