import * as l10n from '@vscode/l10n';
import type { Edit, EditDetails, Workspace } from '../../changes/change';
import { shortenDiffs } from '../../changes/describe';
import { diffFile, type FileDiff } from '../../changes/file-diff';
import { clip } from '../../common/clip';
import { toLf } from '../../files/lines';
import type { ToolOutput } from '../../kernel/tool';
import type { FileToolContext } from '../context';
import { ErrorCheck, type CheckResult } from './error-check';

const BIG_SHRINK_LINES = 20;
const PLACEHOLDER =
  /^\+\W*(\.\.\.|…)\W*$|^\+\s*(\/\/|#|\{?\/\*|\*|<!--|--|;|%|\[|\(|\.\.\.|…).*(\b(unchanged|omitted|rest of|remains?|remaining|existing|same as|as before|previous)\b|\.\.\.|…)/im;

/** What the model is told of a written file, besides the edit itself, or why it was not written. */
export type Written = string[] | Error;

/** Writes the edits of one call, all or none, and tells the model what came of them. */
export async function applyChanges(
  context: FileToolContext,
  workspace: Workspace,
  edits: readonly Edit[],
): Promise<ToolOutput> {
  for (const edit of edits) workspace.check(edit);
  const diffs = edits.map(diffEdit);
  const warned = edits.map((edit, at) => ({ ...edit, warning: checkPlaceholder(diffs[at]!) }));
  const { written, check } = await writeAndCheck(context, workspace, warned);
  const reports = written.map((notes, at) => {
    if (notes instanceof Error) throw notes;
    return [describeEdit(diffs[at]!), ...notes].join(' ');
  });
  return createOutput(context, reports.join('\n'), diffs, check);
}

/** One question, one write and one check for errors. */
export async function writeAndCheck(
  context: FileToolContext,
  workspace: Workspace,
  edits: readonly Edit[],
): Promise<{ written: Written[]; check: CheckResult }> {
  const existing = edits.filter(({ before }) => before).map(({ place }) => place);
  const errors = await ErrorCheck.start(workspace, existing);
  const results = await workspace.write(edits);
  const made = results.flatMap((result) => (result instanceof Error ? [] : result));
  const failed = edits.filter(({ before }, at) => before && results[at] instanceof Error);
  const spared = made.length > 0 ? failed.map(({ place }) => place) : [];
  const check = await errors.finish({ edits: made, spared });
  const written = results.map(async (result): Promise<Written> => {
    if (result instanceof Error) return result;
    const { place, before, after } = result;
    context.readings.wrote(place, before?.text, after);
    const notes = [
      before?.unsaved &&
        'It had unsaved changes, so the edit is in the editor and not yet on disk.',
      await describeDrift(workspace, result),
    ];
    return notes.flatMap((note) => note || []);
  });
  return { written: await Promise.all(written), check };
}

export function createOutput(
  context: FileToolContext,
  text: string,
  files: readonly FileDiff[],
  check?: CheckResult,
): ToolOutput {
  const details: EditDetails = { kind: 'edit', files: shortenDiffs(files) };
  if (check?.errors) details.errors = check.errors;
  // The check comes last, and a long list of files must not push it out.
  const verdict = check ? `\n${check.text}` : '';
  return {
    text: clip(text, Math.max(context.maxResultChars - verdict.length, 200)) + verdict,
    details,
  };
}

export function diffEdit({ place, before, after }: Edit): FileDiff {
  return diffFile(place.shown, before?.text, after);
}

export function describeEdit({ path, created, added, removed }: FileDiff): string {
  return `${created ? 'Created' : 'Edited'} ${path} (+${added} -${removed}).`;
}

export function checkPlaceholder({ path, diff, added, removed }: FileDiff): string | undefined {
  const shrinks = removed >= BIG_SHRINK_LINES && added < removed / 2;
  if (!shrinks || !PLACEHOLDER.test(diff)) return undefined;
  return l10n.t(
    'This removes {0} lines of {1}, and a comment seems to stand in for them.',
    removed,
    path,
  );
}

async function describeDrift(workspace: Workspace, { place, after }: Edit) {
  try {
    const now = await workspace.peek(place);
    if (!now || toLf(now.text) === toLf(after)) return undefined;
    const { diff } = diffFile(place.shown, after, now.text);
    return `\nThen a formatter or the user changed it:\n${diff}`;
  } catch {
    return undefined;
  }
}
