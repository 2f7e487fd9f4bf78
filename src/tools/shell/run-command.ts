import * as z from 'zod/mini';
import { within } from '../../common/within';
import type { Reader } from '../../files/types';
import type { ToolContext, ToolOutput } from '../../kernel/tool';
import { defineTool, type ToolDefinition } from '../define-tool';
import { approve, offerToSave, type Approver } from './approval';
import { changedSince, snapshot } from './changes';
import { commandDetails, describeState, listed, readPage, running, unseen } from './report';
import type { Job, Shell } from './shell';

const DEFAULT_TIMEOUT_S = 120;
const MAX_TIMEOUT_S = 3_600;
const MAX_COMMAND_CHARS = 30_000;
const MAX_BACKGROUND_JOBS = 8;
/** How long a background command is watched, so that a failure to start is seen at once. */
const START_UP_MS = 2_000;
/** How long output may go on after the shell has exited. */
const DRAIN_MS = 750;
const LIVE_EVERY_MS = 100;
const LIVE_CHARS = 4_000;

export interface RunCommandOptions extends Approver {
  maxResultChars: number;
}

interface Start {
  command: string;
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
  return defineTool({
    description:
      'Run a shell command, without stdin. timeout: seconds, default 120. background: for servers. Give job instead of command to read or stop an earlier one.',
    timeoutMs: Infinity,
    input: {
      command: z.optional(z.string()),
      timeout: z.optional(z.number()),
      background: z.optional(z.boolean()),
      folder: z.optional(z.string()),
      job: z.optional(z.string()),
      offset: z.optional(z.number()),
      stop: z.optional(z.boolean()),
    },
    example: { command: 'npm test' },
    async run({ command, job, ...rest }, call) {
      const { timeout = 0 } = rest;
      if (timeout < 0 || timeout > MAX_TIMEOUT_S) {
        throw new Error(`timeout is in seconds, from 1 to ${MAX_TIMEOUT_S}.`);
      }
      // Some models fill in every field, so a made-up job must not hide the command.
      if (job && (options.shell.find(job) || rest.stop || !command)) {
        return visit(options, { job, ...rest }, call);
      }
      if (command?.trim()) return start(options, { command, ...rest }, call);
      throw new Error('Give a command. A right call: {"command":"npm test"}');
    },
  });
}

async function start(
  options: RunCommandOptions,
  input: Start,
  call: ToolContext,
): Promise<ToolOutput> {
  const { shell, reader } = options;
  const { command, background } = input;
  checkLimits(shell, input);
  const folder = await resolveFolder(reader, input.folder);
  await approve(options, { command, folder }, call);
  const unsaved = await offerToSave(options, call);
  const before = await snapshot(reader, call.signal);

  const job = await shell.start(command, folder, call.signal);
  const { tree } = job;
  const seconds = input.timeout || DEFAULT_TIMEOUT_S;
  const ended = background
    ? await follow(job, START_UP_MS, tree.closed, call)
    : await follow(job, seconds * 1000, tree.exited, call);
  const durationMs = Date.now() - job.startedAt;
  if (ended) await follow(job, DRAIN_MS, tree.closed, call);
  const stopped = call.signal.aborted;
  const timedOut = !ended && !background && !stopped;
  if (timedOut || stopped) await tree.stop();
  const changed = await changedSince(before, reader, call.signal);
  if (tree.running) shell.moveToBackground(job);

  const notes = [
    timedOut
      ? `Timed out after ${seconds} s and was stopped. Give a longer timeout, or background for a server.`
      : describeState(job),
    listed('Files changed', changed ?? []),
    listed('It did not see the unsaved changes in', unsaved),
  ];
  const fine = tree.exitCode === undefined ? background && tree.running : tree.exitCode === 0;
  return {
    text: [unseen(job, options.maxResultChars), ...notes].filter(Boolean).join('\n'),
    status: stopped ? 'stopped' : fine ? 'ok' : 'error',
    details: { ...commandDetails(job, durationMs, changed), ...(timedOut && { timedOut }) },
  };
}

/** Reads, waits for or stops a command that was approved when it started. */
async function visit(options: RunCommandOptions, input: Visit, call: ToolContext): Promise<string> {
  const job = options.shell.find(input.job);
  if (!job)
    throw new Error(`Job ${input.job} is unknown, or ended too long ago.${running(options.shell)}`);
  if (input.stop) await job.tree.stop();
  else if (input.timeout) await follow(job, input.timeout * 1000, job.tree.closed, call);
  if (input.offset !== undefined) return readPage(job, input.offset, options.maxResultChars);
  return `${unseen(job, options.maxResultChars)}\n${describeState(job)}`;
}

/** Shows the output live until `end`, and tells whether that came in time. */
async function follow(
  job: Job,
  ms: number,
  end: Promise<void>,
  call: ToolContext,
): Promise<boolean> {
  const show = (): void => {
    if (job.shown === job.output.length) return;
    call.output(job.output.excerpt(job.shown, LIVE_CHARS, () => '…'));
    job.shown = job.output.length;
  };
  const timer = setInterval(show, LIVE_EVERY_MS);
  const ended = await within(
    ms,
    end.then(() => true),
    call.signal,
  );
  clearInterval(timer);
  show();
  return ended ?? false;
}

function checkLimits(shell: Shell, { command, background }: Start): void {
  if (command.includes('\0')) throw new Error('A command cannot hold a NUL character.');
  if (command.length > MAX_COMMAND_CHARS) {
    throw new Error(`The command is over ${MAX_COMMAND_CHARS} characters. Write a script file.`);
  }
  if (background && shell.jobs().length >= MAX_BACKGROUND_JOBS) {
    throw new Error(`Too many background jobs: stop one first.${running(shell)}`);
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
