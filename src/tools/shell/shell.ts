import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { abortable } from '../../common/within';
import type { JobStatus, Proposal, SandboxAccess, SandboxSetting } from './details';
import { applyVariables, readLoginEnvironment, UNATTENDED, withholdVariables } from './environment';
import {
  buildInvocation,
  chooseInterpreter,
  describeInterpreter,
  upperCaseDrive,
  type Dialect,
  type Interpreter,
} from './interpreter';
import { Job } from './job';
import { Secrets } from './output/secrets';
import type { Launch } from './process-tree';
import { findSandbox } from './sandbox/find-sandbox';
import { listGitConfigs } from './sandbox/git';
import { watchProtected, type SetAside } from './sandbox/protected';
import { holdsHome, type Sandbox } from './sandbox/sandbox';
import { Steps } from './steps';
import { pickPaths, SensitivePathScanner, type SensitivePaths } from './sensitive-paths';

const LOGIN_TIMEOUT_MS = 10_000;
/** How many ended commands can still be paged through. */
const KEPT_ENDED_JOBS = 10;
const JOB_OUTPUT_EVERY_MS = 250;
/** How long the search for secret files may take. The sandbox needs all of them. */
const SCAN_MS = { sandbox: 30_000, output: 3_000 };

export interface ShellOptions {
  /** The user's shell. */
  program: string;
  env: NodeJS.ProcessEnv;
  /** The variables that hold the models' keys. */
  keyVariables: () => string[];
  onJobsChange: () => void;
  /** The workspace folders. */
  roots: () => string[];
  secretFiles: () => string[];
  /** What the user's settings add to a terminal's environment, or remove from it. */
  terminalVariables?: () => NodeJS.ProcessEnv;
  /** Told why this machine has no sandbox, and how to get one. */
  onNoSandbox?: (advice: string) => void;
  loginTimeoutMs?: number;
}

interface Prepared {
  launch: Launch;
  cleanUp: () => Promise<SetAside | undefined>;
}

/** Starts a project's commands, and owns them until they end. */
export class Shell {
  readonly secrets = new Secrets();
  private readonly started = new Map<string, Job>();
  private chosen?: Interpreter;
  private login?: { key: string; env: Promise<NodeJS.ProcessEnv> };
  private lastScanner?: SensitivePathScanner;
  private tested?: Promise<Sandbox | undefined>;
  private sandbox?: Sandbox;
  private outputTimer?: NodeJS.Timeout;
  private disposed = false;

  constructor(private readonly options: ShellOptions) {}

  private get interpreter(): Interpreter {
    return (this.chosen ??= chooseInterpreter(this.options.program, this.options.env));
  }

  private get scanner(): SensitivePathScanner {
    const globs = this.options.secretFiles();
    if (this.lastScanner?.secretFiles.join('\n') === globs.join('\n')) return this.lastScanner;
    return (this.lastScanner = new SensitivePathScanner(globs));
  }

  get dialect(): Dialect {
    return this.interpreter.dialect;
  }

  /** Whether a sandbox has passed its test and is turned on, as of the last `prepare`. */
  get hasSandbox(): boolean {
    return this.sandbox !== undefined;
  }

  /** For the system prompt. */
  get description(): string {
    const roots = this.options.roots();
    const programs = process.platform === 'win32' ? 'Scripts' : 'bin';
    const environments = roots.flatMap((root) =>
      ['.venv', 'venv']
        .filter((name) => existsSync(join(root, name, 'pyvenv.cfg')))
        .map((name) => `${roots.length > 1 ? `${basename(root)}/` : ''}${name}/${programs}`),
    );
    const python = environments.length > 0 ? ` Use the Python in ${environments.join(', ')}.` : '';
    return describeInterpreter(this.interpreter) + python;
  }

  /** Tests the sandbox, the first time that one is wanted. Never rejects. */
  async prepare(setting: SandboxSetting): Promise<void> {
    const { env, roots, onNoSandbox } = this.options;
    if (setting === 'off' || roots().length === 0 || holdsHome(roots(), env)) {
      this.sandbox = undefined;
      return;
    }
    this.tested ??= findSandbox(env, roots()).then((found) =>
      'sandbox' in found ? found.sandbox : void onNoSandbox?.(found.advice),
    );
    this.sandbox = await this.tested;
  }

  /** A terminal's environment, without the models' keys. */
  async environment(): Promise<NodeJS.ProcessEnv> {
    const { program, env, keyVariables, loginTimeoutMs = LOGIN_TIMEOUT_MS } = this.options;
    const changes = this.options.terminalVariables?.() ?? {};
    const key = JSON.stringify(Object.entries(changes));
    if (this.login?.key !== key) {
      const shell = program || this.interpreter.path;
      const start = applyVariables(env, changes);
      this.login = { key, env: readLoginEnvironment(shell, start, loginTimeoutMs) };
    }
    const login = await this.login.env;
    this.secrets.learnVariables(login, keyVariables());
    return withholdVariables(login, keyVariables());
  }

  /** The text without the values of the workspace's secret files. */
  async withholdSecrets(text: string): Promise<string> {
    await this.findSecrets();
    return this.secrets.withhold(text);
  }

  /** Learns the values that are withheld from all output. */
  async findSecrets(ms = SCAN_MS.output): Promise<SensitivePaths> {
    const roots = this.options.roots();
    const sensitive = await this.scanner.scan(roots, ms);
    const files = pickPaths(sensitive, 'secret', 'secret-content');
    this.secrets.learn(files, listGitConfigs(roots));
    this.secrets.learnVariables(this.options.env, this.options.keyVariables());
    return sensitive;
  }

  /** With `sandbox`, the command runs there or not at all. */
  async start(
    { command, folder, sandbox, conversation }: Proposal & { conversation: string },
    signal: AbortSignal,
  ): Promise<Job> {
    const id = `j${randomBytes(3).toString('hex')}`;
    const steps = new Steps(command, this.dialect);
    const invocation = buildInvocation(this.interpreter, steps.script);
    const launch = { ...invocation, cwd: upperCaseDrive(folder) };
    const prepared = await (sandbox
      ? this.prepareInside(launch, sandbox, signal)
      : this.prepareOutside(launch, id, signal));
    if (signal.aborted || this.disposed) {
      await prepared.cleanUp();
      signal.throwIfAborted();
      throw new Error('Not run: the window is closing.');
    }
    const onOutput = (): void => void (job.background && this.announceOutput());
    const { secrets } = this;
    const job: Job = new Job({
      id,
      conversation,
      command,
      sandbox,
      steps,
      secrets,
      onOutput,
      ...prepared,
    });
    this.started.set(id, job);
    void job.tree.closed.then(() => this.retire(job));
    return job;
  }

  /** Lists a job for the user, now that no call is waiting for it. */
  moveToBackground(job: Job): void {
    job.background = true;
    job.wasLeftOver = job.tree.exitCode !== undefined;
    this.options.onJobsChange();
  }

  find(id: string): Job | undefined {
    return this.started.get(id);
  }

  /** Those in the background: of one conversation, or of all. */
  jobs(conversation?: string): JobStatus[] {
    return [...this.started.values()]
      .filter((job) => job.background && job.tree.running)
      .filter((job) => (conversation ?? job.conversation) === job.conversation)
      .map((job) => job.status);
  }

  async stop(id: string): Promise<void> {
    await this.find(id)?.tree.stop();
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    const jobs = [...this.started.values()];
    await Promise.all(jobs.map(({ tree }) => tree.stop()));
    await Promise.allSettled(jobs.flatMap((job) => (job.tree.running ? [] : job.finished)));
    clearTimeout(this.outputTimer);
  }

  private async prepareOutside(launch: Launch, id: string, signal: AbortSignal): Promise<Prepared> {
    const [env] = await abortable(Promise.all([this.environment(), this.findSecrets()]), signal);
    const variables = { ...env, ...UNATTENDED, ...launch.env, LOUPE_JOB: id };
    return {
      launch: { ...launch, env: variables, mark: `LOUPE_JOB=${id}` },
      cleanUp: () => this.findSecrets().then(() => undefined),
    };
  }

  private async prepareInside(
    inner: Launch,
    access: SandboxAccess,
    signal: AbortSignal,
  ): Promise<Prepared> {
    const { sandbox } = this;
    if (!sandbox) throw new Error('Not run: the sandbox has been turned off.');
    const env = await abortable(this.environment(), signal);
    const sensitive = await abortable(this.findSecrets(SCAN_MS.sandbox), signal);
    const { launch, release } = await sandbox.confine({
      ...inner,
      env,
      variables: { ...UNATTENDED, ...inner.env },
      access,
      sensitive,
      roots: this.options.roots(),
      isSecretName: this.scanner.isSecretName,
    });
    const scan = () => this.findSecrets(Infinity);
    const setAside = access === 'write' ? watchProtected(sensitive, scan) : undefined;
    const cleanUp = async () => {
      await release();
      return setAside?.();
    };
    return { launch, cleanUp };
  }

  private announceOutput(): void {
    this.outputTimer ??= setTimeout(() => {
      this.outputTimer = undefined;
      this.options.onJobsChange();
    }, JOB_OUTPUT_EVERY_MS);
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
