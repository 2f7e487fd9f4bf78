import { resolve } from 'node:path';
import * as l10n from '@vscode/l10n';
import * as z from 'zod/mini';
import type { FileDiff } from '../../changes/file-diff';
import { isRecord } from '../../common/json';
import type { Permissions } from '../../common/permission';
import type { Reader } from '../../files/types';
import { getErrorMessage } from '../../kernel/events';
import type { ToolContext, ToolOutput } from '../../kernel/tool';
import type { FileToolContext } from '../context';
import { describeObserved } from '../edit/observe-tool';
import { defineTool, type ToolDefinition } from '../define-tool';
import type { CommandDetails, CommandRequest, JobEnd, SandboxAccess } from './details';
import { execute, follow } from './execute';
import { LAST_LINES_CHARS, type Job } from './job';
import { parseCommand } from './parse';
import {
  blameSandbox,
  describeEnd,
  describeState,
  listPaths,
  listRunning,
  readPage,
  takeUnseen,
} from './report';
import type { Shell } from './shell';
import { listUnsaved, offerToSave, type SaveOptions } from './unsaved';

const DEFAULT_TIMEOUT_S = 120;
const MAX_TIMEOUT_S = 3_600;
const MAX_COMMAND_CHARS = 30_000;
const MAX_BACKGROUND_JOBS = 8;
const NO_OUTPUT = '(no output)';

const DESCRIPTION =
  'Run a shell command, without stdin. timeout: seconds, default 120. background: for servers. Give job instead of command to read or stop an earlier one.';
const ACCESS =
  ' Give the least access that works. read: offline sandbox, needs no approval (git diff, most tests). write: also writes the workspace, not .git. full: network, servers, commits.';

export interface RunCommandOptions
  extends SaveOptions, Pick<FileToolContext, 'workspace' | 'maxResultChars'> {
  shell: Shell;
  policy: Permissions<CommandRequest>;
  /** The id of the conversation, to which its jobs belong. */
  conversation: string;
  isSandboxOff: () => boolean;
  /** The agent may change nothing. */
  readOnly: () => boolean;
  /** May come long after the run. `news` is for the model, unless a call has told it. */
  onJobEnd: (end: JobEnd, output: string, news?: string) => void;
}

interface Start {
  command: string;
  access?: SandboxAccess | 'full';
  timeout?: number;
  background?: boolean;
  folder?: string;
}

interface Visit {
  job: string;
  timeout?: number;
  offset?: number;
  stop?: boolean;
}

export function runCommandTool(options: RunCommandOptions): ToolDefinition {
  const { shell } = options;
  return defineTool({
    description: shell.hasSandbox ? DESCRIPTION + ACCESS : DESCRIPTION,
    timeoutMs: Infinity,
    input: {
      command: z.optional(z.string()),
      access: z.optional(z.enum(['read', 'write', 'full'])),
      timeout: z.optional(z.number()),
      background: z.optional(z.boolean()),
      folder: z.optional(z.string()),
      job: z.optional(z.string()),
      offset: z.optional(z.number()),
      stop: z.optional(z.boolean()),
    },
    example: { command: 'npm test' },
    readOnly(input) {
      const { command, access, job, stop } = isRecord(input) ? input : {};
      const visited = typeof job === 'string' ? shell.find(job) : undefined;
      if (visited) return !stop || visited.sandbox === 'read';
      return !command || chooseSandbox(options, access) === 'read';
    },
    async run({ command, job, ...rest }, call) {
      const { timeout = 0 } = rest;
      if (timeout < 0 || timeout > MAX_TIMEOUT_S) {
        throw new Error(`timeout is in seconds, from 1 to ${MAX_TIMEOUT_S}.`);
      }
      // Some models fill in every field, so a made-up job must not hide the command.
      if (job && (shell.find(job) || rest.stop || !command)) {
        return visit(options, { job, ...rest }, call);
      }
      if (command?.trim()) return start(options, { command, ...rest }, call);
      throw new Error('Give a command. A right call: {"command":"npm test"}');
    },
  });
}

/** Decided once, before approval. Without a sandbox, every command is judged as one outside. */
function chooseSandbox(options: RunCommandOptions, access: unknown): SandboxAccess | undefined {
  if (!options.shell.hasSandbox || options.isSandboxOff()) return undefined;
  const wanted = access ?? (options.readOnly() ? 'read' : 'full');
  return wanted === 'read' || wanted === 'write' ? wanted : undefined;
}

async function start(
  options: RunCommandOptions,
  input: Start,
  call: ToolContext,
): Promise<ToolOutput> {
  const { shell, conversation } = options;
  const { command, background } = input;
  const sandbox = chooseSandbox(options, input.access);
  checkLimits(options, input, sandbox);
  const folder = await resolveFolder(options.reader, input.folder);
  const proposal = {
    command,
    folder,
    ...(sandbox && { sandbox }),
    ...(background && { background }),
  };
  const seconds = input.timeout || DEFAULT_TIMEOUT_S;
  const run = () => execute(shell, { ...proposal, conversation }, seconds, call);

  // What cannot write has nothing to undo, and must not wait for the user.
  const workspace = sandbox === 'read' ? undefined : options.workspace(call);
  const { dialect } = shell;
  const { segments, targets } = parseCommand(command, dialect);
  const named = [...segments.flat(), ...targets].map((word) => resolve(folder, word));
  const cautions = (await workspace?.describeCoverage(named)) ?? [];
  const remark = await approve(options, { kind: 'command', ...proposal, dialect, cautions }, call);
  const places = await (workspace ? offerToSave(options, call) : listUnsaved(options));
  const { value, changes } = workspace
    ? await workspace.observe(run, named, ({ job: { tree } }) => (tree.running ? tree : undefined))
    : { value: await run(), changes: undefined };

  const { job, durationMs, timedOut, setAside } = value;
  const { result, tree } = job;
  if (tree.running) moveToBackground(options, job);
  const unsaved = places.map(({ shown }) => shown);
  const printed = takeUnseen(job, options.maxResultChars);
  const notes = [remark, setAside].filter((note) => note !== undefined);
  const lines = [
    printed || NO_OUTPUT,
    timedOut && !tree.wasAbandoned
      ? `Timed out after ${seconds} s and was stopped. Give a longer timeout, or background for a server.`
      : describeState(job),
    sandbox && tree.running && 'Nothing outside its sandbox can connect to it.',
    sandbox && timedOut && 'In the sandbox, builds start with an empty cache.',
    blameSandbox(job, printed, folder),
    setAside,
    ...(changes ? describeObserved(changes) : []),
    listPaths('It did not see the unsaved changes in', unsaved),
  ];
  // It may have copied a secret into a file that is not one.
  const withhold = (file: FileDiff) => ({
    ...file,
    diff: options.shell.secrets.withhold(file.diff),
  });
  const details: CommandDetails = {
    kind: 'command',
    ...result,
    durationMs,
    sandbox,
    changes: changes && { ...changes, files: changes.files.map(withhold) },
    outputChars: printed.length,
    ...(timedOut && { timedOut }),
    ...(tree.running && { job: job.id }),
    ...(unsaved.length > 0 && { unsaved }),
    ...(notes.length > 0 && { notes }),
  };
  const { exitCode, foundNothing } = result;
  const isFine = exitCode === undefined ? background && tree.running : !exitCode || foundNothing;
  const status = call.signal.aborted ? 'stopped' : isFine && !setAside ? 'ok' : 'error';
  return { text: lines.filter(Boolean).join('\n'), status, details };
}

/** Throws `Denied` unless the command may run. Gives what its result should mention. */
async function approve({ policy }: RunCommandOptions, request: CommandRequest, call: ToolContext) {
  const approval = await policy.authorize(request, call);
  if (!approval.wasAsked) for (const caution of request.cautions) call.output(`${caution}\n`);
  return approval.remember().then(
    () => undefined,
    (error) => l10n.t('The rule to always allow it was not saved: {0}', getErrorMessage(error)),
  );
}

function moveToBackground({ shell, onJobEnd }: RunCommandOptions, job: Job): void {
  shell.moveToBackground(job);
  const report = (): void => {
    const news = job.visitors > 0 ? undefined : describeEnd(job);
    onJobEnd(job.end, job.output.lastLines(LAST_LINES_CHARS), news);
  };
  job.finished.then(report, report);
}

/** Reads, waits for or stops a command that was approved when it started. */
async function visit(options: RunCommandOptions, input: Visit, call: ToolContext): Promise<string> {
  const { shell, conversation, maxResultChars } = options;
  const job = shell.find(input.job);
  if (!job) {
    throw new Error(
      `Job ${input.job} is unknown, or ended too long ago.${listRunning(shell, conversation)}`,
    );
  }
  job.visitors++;
  try {
    if (input.stop) await job.tree.stop();
    else if (input.timeout) await follow(job, input.timeout * 1000, job.tree.closed, call);
    await (job.tree.running ? shell.findSecrets() : job.finished);
  } finally {
    job.visitors--;
  }
  if (input.offset !== undefined) return readPage(job, input.offset, maxResultChars);
  return `${takeUnseen(job, maxResultChars) || NO_OUTPUT}\n${describeState(job)}`;
}

function checkLimits(
  { shell, conversation }: RunCommandOptions,
  { command, background }: Start,
  sandbox?: SandboxAccess,
): void {
  if (command.includes('\0')) throw new Error('A command cannot hold a NUL character.');
  if (command.length > MAX_COMMAND_CHARS) {
    throw new Error(`The command is over ${MAX_COMMAND_CHARS} characters. Write a script file.`);
  }
  // Over hours, what it wrote could not be told from what the user did.
  if (background && sandbox === 'write') {
    throw new Error('A background job that writes, or serves, needs "access":"full".');
  }
  if (background && shell.jobs(conversation).length >= MAX_BACKGROUND_JOBS) {
    throw new Error(`Too many background jobs: stop one first.${listRunning(shell, conversation)}`);
  }
}

async function resolveFolder(reader: Reader, folder: string | undefined): Promise<string> {
  if (!folder && reader.roots.length > 1) {
    throw new Error(`Give a folder: ${reader.roots.map(({ name }) => name).join(' or ')}.`);
  }
  const place = await reader.resolve(folder || '.');
  if (!(await reader.stat(place))?.isFolder) throw new Error(`${place.shown} is not a folder.`);
  return place.path;
}
