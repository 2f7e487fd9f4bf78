import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { promisify } from 'node:util';
import { CACHE, cleanEnvironment, provide, run, scratchFolder } from '../../programs';

/** What each file, or each Go package, imports. */
export type Imports = Record<string, string[]>;

export interface PeerRun {
  /** In ms, with and without loading the tool's code. */
  cpu: number;
  loaded: number;
  imports: Imports;
}

export const PEERS = join(CACHE, 'peers', 'map');
const PYTHON = join(PEERS, 'venv', process.platform === 'win32' ? 'Scripts' : 'bin', 'python');
const NPM =
  'rxjs@7.8.2 eslint@9.39.1 dependency-cruiser@16.10.4 typescript@5.9.3 leveldown@6.1.1 iltorb@2.4.5';
const JSOUP = 'jsoup-1.18.3';

const need = (program: string, conda: string) =>
  provide({ program, conda, otherwise: `your system's package for ${program}` });

async function capture(program: string, args: string[], cwd?: string): Promise<string> {
  const env = { ...cleanEnvironment(scratchFolder('home')), GOTOOLCHAIN: 'local', GOPROXY: 'off' };
  return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 28 })).stdout;
}

/** Installs the other tools, and the projects that are mapped, once. */
export async function installPeers(): Promise<void> {
  const done = join(PEERS, 'installed');
  if (existsSync(done)) return;
  console.log(`Installing the other tools and the projects to map into ${PEERS}`);
  await run('npm', [
    'install',
    '--ignore-scripts',
    '--no-audit',
    '--prefix',
    join(PEERS, 'npm'),
    ...NPM.split(' '),
  ]);
  await run(await need('python3', 'python=3.11'), ['-m', 'venv', join(PEERS, 'venv')]);
  const pip = (...args: string[]) => run(PYTHON, ['-m', 'pip', 'install', '--no-compile', ...args]);
  await pip('grimp==3.11', 'aider-chat==0.86.1');
  await pip('--no-deps', '--target', join(PEERS, 'pypi'), 'scrapy==2.13.3', 'rich==14.1.0');
  const jsoup = join(PEERS, 'jsoup');
  mkdirSync(join(jsoup, 'src'), { recursive: true });
  for (const kind of ['', ':jar:sources']) {
    const artifact = `-Dartifact=org.jsoup:${JSOUP.replace('-', ':')}${kind}`;
    await run(
      await need('mvn', 'maven'),
      ['-B', 'dependency:copy', artifact, `-DoutputDirectory=${jsoup}`],
      { cwd: jsoup },
    );
  }
  await run(await need('jar', 'openjdk'), ['xf', `../${JSOUP}-sources.jar`], {
    cwd: join(jsoup, 'src'),
  });
  writeFileSync(done, '');
}

/** A copy to change, and outside `node_modules`, which every tool passes over. */
export function copyProject(from: string, name: string): string {
  const root = join(scratchFolder('mapped'), name);
  cpSync(join(PEERS, from), root, { recursive: true });
  return root;
}

/** The other tools' answers for fixed versions are kept, since some take long. */
export async function remember(name: string, ask: () => Promise<Imports>): Promise<Imports> {
  const file = join(PEERS, 'answers', `${name}.json`);
  if (!existsSync(file)) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, JSON.stringify(await ask()));
  }
  return JSON.parse(readFileSync(file, 'utf8'));
}

export async function askPython(tool: 'grimp' | 'aider', root: string) {
  const output = await capture(PYTHON, [join(__dirname, '../peers/map.py'), tool, root]);
  return JSON.parse(output.trim().split('\n').at(-1)!) as PeerRun;
}

export async function findGoCommands(): Promise<{ root: string; version: string }> {
  const [goroot, version] = (
    await capture(await need('go', 'go'), ['env', 'GOROOT', 'GOVERSION'])
  ).split('\n');
  return { root: join(goroot!, 'src', 'cmd'), version: version! };
}

/** Each package's files on this platform under the key `folder/*`, and the folders that it imports. */
export async function askGoList(root: string): Promise<Imports> {
  const format =
    '{{.ImportPath}}|{{join .GoFiles " "}} {{join .CgoFiles " "}}|{{join .Imports " "}}';
  const output = await capture(await need('go', 'go'), ['list', '-e', '-f', format, './...'], root);
  const answer: Imports = {};
  for (const line of output.trim().split('\n')) {
    const [name, files, imports] = line.split('|').map((part) => part.split(' ').filter(Boolean));
    const folder = name![0]!.slice('cmd/'.length);
    answer[`${folder}/*`] = files!.map((file) => `${folder}/${file}`);
    answer[folder] = imports!
      .filter((each) => each.startsWith('cmd/'))
      .map((each) => each.slice('cmd/'.length));
  }
  return answer;
}

export async function askJdeps(): Promise<Imports> {
  const args = [
    '-verbose:class',
    '-filter:none',
    '--multi-release',
    'base',
    join(PEERS, 'jsoup', `${JSOUP}.jar`),
  ];
  const toFile = (name: string) => `${name.replace(/\$.*/, '').replaceAll('.', '/')}.java`;
  const answer: Imports = {};
  const output = await capture(await need('jdeps', 'openjdk'), args);
  for (const [, from, to] of output.matchAll(/^\s+(org\.jsoup\S+)\s+-> (\S+)/gm)) {
    (answer[toFile(from!)] ??= []).push(toFile(to!));
  }
  return answer;
}

/** Every header that each source file reaches, at any depth. */
export async function askGcc(root: string, flags: string[]): Promise<Imports> {
  const files = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) =>
    /\.cc?$/.test(name),
  );
  const output = await capture(await need('gcc', 'gxx'), ['-MM', '-MG', ...flags, ...files], root);
  const rules = output.replaceAll('\\\n', ' ').trim().split('\n');
  const lists = rules.map((rule) =>
    rule
      .split(/\s+/)
      .slice(1)
      .map((name) => posix.normalize(name)),
  );
  return Object.fromEntries(lists.map(([source, ...headers]) => [source, headers]));
}
