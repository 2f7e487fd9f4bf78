import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Attempt } from './agent';
import { setOf, TASKS, type Task } from './tasks';

type Result = Attempt & { solved: boolean };

/** One file for each agent and task, so that an evaluation goes on where it was ended. */
export class Results {
  constructor(private readonly folder: string) {}

  of(agent: string, { name }: Task): Result | undefined {
    return this.read(join(agent, name));
  }

  save(agent: string, { name }: Task, result: Result): void {
    this.write(join(agent, name), result);
  }

  /** Keeps the results of different models or limits out of one table. */
  holdTo(terms: object): void {
    const before = JSON.stringify(this.read('terms') ?? terms);
    if (before !== JSON.stringify(terms)) {
      throw new Error(`${this.folder} holds results for ${before}. Delete it, or give --out.`);
    }
    this.write('terms', terms);
  }

  table(agents: string[]): string {
    const rows = ['tuning', 'held-out'].flatMap((set) =>
      agents.map((agent) => {
        const tasks = TASKS.filter((task) => setOf(task) === set);
        const ran = tasks.flatMap((task) => this.of(agent, task) ?? []);
        const steps = ran.flatMap(({ steps }) => steps);
        const tokens = (['input', 'output'] as const).map((kind) =>
          steps.reduce((sum, step) => sum + step[kind], 0).toLocaleString('en'),
        );
        const solved = ran.filter(({ solved }) => solved).length;
        return [set, agent, `${ran.length} of ${tasks.length}`, solved, steps.length, ...tokens];
      }),
    );
    const head = ['Tasks', 'Agent', 'Ran', 'Solved', 'Steps', 'Tokens in', 'Tokens out'];
    return [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
  }

  private read<T>(name: string): T | undefined {
    const file = join(this.folder, `${name}.json`);
    return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
  }

  private write(name: string, value: object): void {
    const file = join(this.folder, `${name}.json`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.part`, JSON.stringify(value, null, 2));
    renameSync(`${file}.part`, file);
  }
}
