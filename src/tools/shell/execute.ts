import { relative } from 'node:path';
import * as l10n from '@vscode/l10n';
import { within } from '../../common/within';
import type { ToolContext } from '../../kernel/tool';
import type { Proposal } from './details';
import type { Job } from './job';
import type { Shell } from './shell';

/** How long a background command is watched, so that a failure to start is seen at once. */
const START_UP_MS = 2_000;
/** How long output may go on after the shell has exited. */
const DRAIN_MS = 750;
const LIVE_EVERY_MS = 100;
const LIVE_CHARS = 4_000;

/** Runs the command until it ends, is stopped, or is left to run in the background. */
export async function execute(
  shell: Shell,
  proposal: Proposal & { conversation: string },
  seconds: number,
  call: ToolContext,
): Promise<{ job: Job; durationMs: number; timedOut: boolean; setAside?: string }> {
  const job = await shell.start(proposal, call.signal);
  const { tree } = job;
  const ended = proposal.background
    ? await follow(job, START_UP_MS, tree.closed, call)
    : await follow(job, seconds * 1000, tree.exited, call);
  const durationMs = Date.now() - job.startedAt;
  if (ended) await follow(job, DRAIN_MS, tree.closed, call);
  const timedOut = !ended && !proposal.background && !call.signal.aborted;
  // bubblewrap ends what a command leaves behind, but Seatbelt does not.
  const leavesNothing = proposal.sandbox && !proposal.background;
  if (timedOut || leavesNothing || call.signal.aborted) await tree.stop();
  const moved = await (tree.running ? void (await shell.findSecrets()) : job.finished);
  const setAside =
    moved &&
    l10n.t(
      'A sandboxed command may not make protected configuration, so {0} was moved to {1}.',
      moved.paths.map((path) => relative(proposal.folder, path)).join(', '),
      moved.folder,
    );
  return { job, durationMs, timedOut, setAside };
}

/** Shows the output live until `end`, and tells whether that came in time. */
export async function follow(
  job: Job,
  ms: number,
  end: Promise<void>,
  call: ToolContext,
): Promise<boolean> {
  const { output } = job;
  const show = (): void => {
    const { offset, redrawn } = output.findNew(job.shown);
    // A form feed tells the panel to drop what it has shown.
    if (redrawn) call.output(`\f${output.page(output.length - LIVE_CHARS, LIVE_CHARS).text}`);
    else if (offset < output.length) call.output(output.excerpt(offset, LIVE_CHARS, () => '…'));
    job.shown = output.bookmark();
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
