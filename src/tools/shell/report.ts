import { clip } from '../../common/clip';
import type { CommandDetails } from './details';
import type { Job, Shell } from './shell';

const MAX_CHANGES_LISTED = 50;
/** The part of a result that is kept for what we say about the output. */
const NOTES_CHARS = 700;

export function commandDetails(
  { command, tree }: Job,
  durationMs: number,
  changed: string[] | undefined,
): CommandDetails {
  const more = (changed?.length ?? 0) - MAX_CHANGES_LISTED;
  return {
    kind: 'command',
    command,
    exitCode: tree.exitCode,
    durationMs,
    changed: changed?.slice(0, MAX_CHANGES_LISTED) ?? [],
    ...(more > 0 && { changedMore: more }),
    ...((!changed || tree.running) && { changedUnknown: true }),
  };
}

export function readPage(job: Job, offset: number, maxResultChars: number): string {
  const from = Math.max(0, Math.floor(offset));
  const { text, start, end } = job.output.page(from, outputRoom(maxResultChars));
  const lost = start > from ? `[Characters ${from} to ${start} were not kept.]\n` : '';
  const next = `[More: {"job":"${job.id}","offset":${end}}]`;
  return `${lost}${text}\n${end < job.output.length ? next : describeState(job)}`;
}

/** The output that the model has not had yet. */
export function unseen(job: Job, maxResultChars: number): string {
  const text = job.output.excerpt(
    job.seen,
    outputRoom(maxResultChars),
    (from, to) =>
      `[${to - from} characters left out. Read them: {"job":"${job.id}","offset":${from}}]`,
  );
  job.seen = job.output.length;
  return text.trimEnd() || '(no output)';
}

function outputRoom(maxResultChars: number): number {
  return Math.max(maxResultChars - NOTES_CHARS, Math.floor(maxResultChars / 2));
}

export function describeState({ id, tree: { running, exitCode, wasStopped } }: Job): string {
  if (!running && exitCode === undefined) return 'Stopped.';
  if (!running) return `Exit code ${exitCode}.${wasStopped ? ' What it started was stopped.' : ''}`;
  const state =
    exitCode === undefined ? 'Still running' : `Exit code ${exitCode}. What it started still runs`;
  return `${state}. Read new output with {"job":"${id}"}; add "timeout" to wait or "stop":true to end it.`;
}

export function running(shell: Shell): string {
  return shell
    .jobs()
    .map(({ id, command }) => `\nRunning: ${id} (${clip(command, 60)})`)
    .join('');
}

export function listed(label: string, paths: string[]): string {
  return paths.length > 0 ? `${label}: ${clip(paths.join(', '), 200)}` : '';
}
