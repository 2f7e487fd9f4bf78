import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { build } from 'esbuild';
import { bundleHost, forNode } from '../build';
import { CACHE, cleanEnvironment, scratchFolder } from '../programs';

const ROUNDS = Number(process.env.LOUPE_BENCH_ROUNDS ?? 7);
const EDITORS_NODE = join(CACHE, 'code-server', 'bin', 'node');

/** Takes a sample of each in turn, round after round, so that noise falls on all alike. */
export async function sideBySide<Name extends string, Figures extends object>(
  contenders: Record<Name, () => Promise<Figures>>,
): Promise<Record<Name, Figures>> {
  const names = Object.keys(contenders) as Name[];
  const samples = new Map(names.map((name) => [name, [] as Figures[]]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of round % 2 ? names.toReversed() : names) {
      samples.get(name)!.push(await contenders[name]());
    }
  }
  const results = names.map((name) => [name, medianOf(samples.get(name)!)]);
  return Object.fromEntries(results) as Record<Name, Figures>;
}

/** Of numbers, or field by field of objects that hold them. */
function medianOf(samples: unknown[]): unknown {
  const [first] = samples;
  if (typeof first === 'number') {
    return (samples as number[]).toSorted((a, b) => a - b)[samples.length >> 1];
  }
  const field = (key: string) => medianOf(samples.map((sample) => Object(sample)[key]));
  return Object.fromEntries(Object.keys(Object(first)).map((key) => [key, field(key)]));
}

/** What a file in `probes/` exports. */
type Probe = { measure(input: never): Promise<unknown> };

/**
 * Builds a probe as the extension is built. Each call of the result runs its `measure` in a new
 * process, which has none of this machine's environment.
 */
export async function inFreshProcess<P extends Probe>(file: string, installedIn?: string) {
  const folder = scratchFolder('probe', installedIn);
  const script = await buildProbe(file, folder, Boolean(installedIn));
  return async (input: Parameters<P['measure']>[0]): Promise<Awaited<ReturnType<P['measure']>>> => {
    const home = scratchFolder('home', folder);
    const env = { ...cleanEnvironment(home), TMPDIR: home, RG: rgPath };
    const args = [script, JSON.stringify(input)];
    const { stdout } = await promisify(execFile)(node22(), args, { env });
    return JSON.parse(stdout);
  };
}

/** A peer's packages are loaded as their makers ship them. */
async function buildProbe(file: string, folder: string, isPeer: boolean): Promise<string> {
  const [input, outfile] = [
    join(folder, 'probe.ts'),
    join(folder, `probe.${isPeer ? 'mjs' : 'js'}`),
  ];
  writeFileSync(
    input,
    `import { measure } from ${JSON.stringify(join(__dirname, file))};
    measure(JSON.parse(process.argv[2])).then((figures) =>
      process.stdout.write(JSON.stringify(figures), () => process.exit()));`,
  );
  // It finds its program from where its own file is, which a bundle does not know.
  const alias = { '@vscode/ripgrep': join(__dirname, 'probes', 'ripgrep.ts') };
  await (isPeer
    ? build({
        ...forNode,
        entryPoints: [input],
        outfile,
        alias,
        format: 'esm',
        packages: 'external',
      })
    : bundleHost(folder, { input, resolve: { alias } }));
  return outfile;
}

function node22(): string {
  if (parseInt(process.versions.node) >= 22) return process.execPath;
  if (existsSync(EDITORS_NODE)) return EDITORS_NODE;
  throw new Error('The editor runs Node 22, so the benchmarks need it too.');
}
