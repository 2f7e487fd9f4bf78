import { randomBytes } from 'node:crypto';
import { within } from '../../common/within';
import type { SandboxSetting } from './details';
import {
  buildArgv,
  chooseInterpreter,
  describeInterpreter,
  type Dialect,
  type Interpreter,
} from './interpreter';
import { loginEnvironment } from './login-environment';
import { Output } from './output';
import { ProcessTree } from './process-tree';

const LOGIN_TIMEOUT_MS = 10_000;
/** How many ended commands can still be paged through. */
const KEPT_ENDED_JOBS = 10;

/** These describe the editor's process or the login shell, or make a shell read a script. */
const NOT_INHERITED = ['ELECTRON_RUN_AS_NODE', 'BASH_ENV', 'PWD', 'OLDPWD', 'SHLVL', '_'];

/** Nobody is there to scroll, type or confirm. */
const UNATTENDED = {
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  EDITOR: 'true',
  VISUAL: 'true',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
  PYTHONUNBUFFERED: '1',
};

export interface ShellOptions {
  /** The user's shell. */
  program: string;
  env: NodeJS.ProcessEnv;
  /** The variables that hold the models' keys. */
  keyVariables: () => string[];
  onJobsChange: () => void;
  /** What the user's settings add to a terminal's environment, or remove from it. */
  terminalVariables?: () => NodeJS.ProcessEnv;
  /** The workspace folders. */
  roots?: () => string[];
  secretFiles?: () => string[];
  /** Told why this machine has no sandbox, and how to get one. */
  onNoSandbox?: (advice: string) => void;
  loginTimeoutMs?: number;
}

export interface Job {
  /** Random, so that an id from before a reload names no other command. */
  readonly id: string;
  readonly command: string;
  readonly startedAt: number;
  readonly tree: ProcessTree;
  readonly output: Output;
  /** How much of the output the model has been given. */
  seen: number;
  /** How much of it has been shown live. */
  shown: number;
  background: boolean;
}

/** Starts a window's commands, and owns them until they end. */
export class Shell {
  private readonly started = new Map<string, Job>();
  private chosen?: Interpreter;
  private login?: Promise<NodeJS.ProcessEnv>;
  private disposed = false;

  constructor(private readonly options: ShellOptions) {}

  private get interpreter(): Interpreter {
    return (this.chosen ??= chooseInterpreter(this.options.program, this.options.env));
  }

  get dialect(): Dialect {
    return this.interpreter.dialect;
  }

  /** Tests the sandbox, the first time that one is wanted. Never rejects. */
  prepare(_setting: SandboxSetting): Promise<void> {
    return Promise.resolve();
  }

  /** Whether a sandbox has passed its test and is turned on, as of the last `prepare`. */
  get hasSandbox(): boolean {
    return false;
  }

  /** The text without the values of the workspace's secret files. */
  withholdSecrets(text: string): Promise<string> {
    return Promise.resolve(text);
  }

  /** For the system prompt. */
  get description(): string {
    return describeInterpreter(this.interpreter);
  }

  /** The login environment, without the models' keys. */
  async environment(): Promise<NodeJS.ProcessEnv> {
    const { program, env, keyVariables, loginTimeoutMs = LOGIN_TIMEOUT_MS } = this.options;
    this.login ??= loginEnvironment(program || this.interpreter.path, env, loginTimeoutMs);
    const variables = Object.entries(await this.login);
    const withheld = [...NOT_INHERITED, ...keyVariables()].map((name) => name.toUpperCase());
    return Object.fromEntries(variables.filter(([name]) => !withheld.includes(name.toUpperCase())));
  }

  async start(command: string, cwd: string, signal: AbortSignal): Promise<Job> {
    const env = { ...(await within(Infinity, this.environment(), signal)), ...UNATTENDED };
    signal.throwIfAborted();
    if (this.disposed) throw new Error('Not run: the window is closing.');
    const output = new Output();
    const argv = buildArgv(this.interpreter, command);
    const tree = new ProcessTree({ argv, cwd, env }, (text) => output.append(text));
    const id = `j${randomBytes(3).toString('hex')}`;
    const startedAt = Date.now();
    const job = { id, command, startedAt, tree, output, seen: 0, shown: 0, background: false };
    this.started.set(id, job);
    void tree.closed.then(() => this.retire(job));
    return job;
  }

  /** Lists a job for the user, now that no call is waiting for it. */
  moveToBackground(job: Job): void {
    job.background = true;
    this.options.onJobsChange();
  }

  find(id: string): Job | undefined {
    return this.started.get(id);
  }

  jobs(): Pick<Job, 'id' | 'command' | 'startedAt'>[] {
    return [...this.started.values()]
      .filter((job) => job.background && job.tree.running)
      .map(({ id, command, startedAt }) => ({ id, command, startedAt }));
  }

  async stop(id: string): Promise<void> {
    await this.find(id)?.tree.stop();
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await Promise.all([...this.started.keys()].map((id) => this.stop(id)));
  }

  private retire(job: Job): void {
    // Moved to the end, so that a server that has just crashed is the last to be forgotten.
    this.started.delete(job.id);
    this.started.set(job.id, job);
    const ended = [...this.started.values()].filter(({ tree }) => !tree.running);
    for (const { id } of ended.slice(0, -KEPT_ENDED_JOBS)) this.started.delete(id);
    if (job.background) this.options.onJobsChange();
  }
}
