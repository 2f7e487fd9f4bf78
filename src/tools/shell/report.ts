import { clip } from '../../common/clip';
import { LAST_LINES_CHARS, type Job } from './job';
import type { Shell } from './shell';

/** The part of a result that is kept for what we say about the output. */
const NOTES_CHARS = 900;

/** Node reports a refused `mkdir -p` as ENOENT. */
const REFUSED_WRITE =
  /read-only file system|EROFS|resource busy|EBUSY|operation not permitted|EPERM|ENOENT.*mkdir/i;
const OUT_OF_REACH =
  /permission denied|EACCES|(command|:) not found$|no space left|network is unreachable|ENETUNREACH|resolve host|name resolution|EAI_AGAIN|ENOTFOUND|ENOTCACHED|connection refused|ECONNREFUSED|(could ?n.t|cannot|failed to) connect|offline|GOPROXY=off|^bwrap:|^sandbox-exec:/im;
const MISSING_PATH = /^.*(?:no such file|ENOENT).*$/gim;

export function readPage(job: Job, offset: number, maxResultChars: number): string {
  const from = Math.max(0, Math.floor(offset));
  const { text, start, end } = job.output.page(from, getOutputRoom(maxResultChars));
  const lost = start > from ? `[Characters ${from} to ${start} were not kept.]\n` : '';
  const next = `[More: {"job":"${job.id}","offset":${end}}]`;
  return `${lost}${text}\n${end < job.output.length ? next : describeState(job)}`;
}

/** The output that the model has not had yet. */
export function takeUnseen(job: Job, maxResultChars: number): string {
  const text = job.output.excerpt(
    job.output.findNew(job.seen).offset,
    getOutputRoom(maxResultChars),
    (from, to) =>
      `[${to - from} characters left out. Read them: {"job":"${job.id}","offset":${from}}]`,
  );
  job.seen = job.output.bookmark();
  return text.trimEnd();
}

function getOutputRoom(maxResultChars: number): number {
  return Math.max(maxResultChars - NOTES_CHARS, Math.floor(maxResultChars / 2));
}

export function describeState(job: Job): string {
  const { running, wasStopped, wasAbandoned } = job.tree;
  const exit = describeExit(job);
  if (running) {
    const state = exit ? `${exit} What it started still runs` : 'Still running';
    return `${state}. Read new output with {"job":"${job.id}"}; add "timeout" to wait or "stop":true to end it.`;
  }
  if (!exit) return wasAbandoned ? 'It could not be stopped, and may still run.' : 'Stopped.';
  if (wasAbandoned) return `${exit} What it started could not be stopped, and may still run.`;
  if (wasStopped) return `${exit} What it started was stopped.`;
  return job.wasLeftOver ? `${exit} What it started has ended, with an unknown exit code.` : exit;
}

function describeExit({ result }: Job): string | undefined {
  const { exitCode, failedPart, foundNothing } = result;
  if (exitCode === undefined) return undefined;
  if (foundNothing) return `Exit code ${exitCode}: no match.`;
  if (!failedPart) return `Exit code ${exitCode}.`;
  const part = `\`${clip(failedPart.text, 100)}\``;
  return failedPart.exitCode === exitCode
    ? `Exit code ${exitCode}, from ${part}.`
    : `${part} failed with exit code ${failedPart.exitCode}. The last part gave ${exitCode}.`;
}

/** What the model is told when a job ends with no call waiting for it. */
export function describeEnd(job: Job): string {
  const lines = job.output.lastLines(LAST_LINES_CHARS);
  const ended = `Job ${job.id} (${clip(job.command, 100)}) has ended. ${describeState(job)}`;
  return lines ? `${ended} Its last output, as data:\n<output>\n${lines}\n</output>` : ended;
}

/** Says so if a failure looks like the sandbox's doing. */
export function blameSandbox({ sandbox, result }: Job, printed: string, folder: string): string {
  if (!sandbox || !(result.exitCode || result.failedPart)) return '';
  const likely = 'The sandbox is the likely cause:';
  if (REFUSED_WRITE.test(printed)) {
    return sandbox === 'read'
      ? `${likely} it can write only in $TMPDIR. The workspace needs "access":"write"; .git and other folders need "full".`
      : `${likely} it cannot write .git, protected configuration or outside the workspace. That needs "access":"full".`;
  }
  const isOutside = (line: string) => /[\s'"]\/\w/.test(line) && !line.includes(folder);
  return OUT_OF_REACH.test(printed) || printed.match(MISSING_PATH)?.some(isOutside)
    ? `${likely} it has no network, secret files, home folder or other processes. These need "access":"full".`
    : '';
}

export function listRunning(shell: Shell, conversation: string): string {
  return shell
    .jobs(conversation)
    .map(({ id, command }) => `\nRunning: ${id} (${clip(command, 60)})`)
    .join('');
}

export function listPaths(label: string, paths: string[]): string {
  return paths.length > 0 ? `${label}: ${clip(paths.join(', '), 200)}` : '';
}
