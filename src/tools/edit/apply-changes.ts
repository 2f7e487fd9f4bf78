import * as l10n from '@vscode/l10n';
import type { Change, EditDetails, Workspace } from '../../changes/change';
import { diffFile, type FileDiff } from '../../changes/file-diff';
import { ChangedMeanwhile } from '../../changes/file-writer';
import { clip, linesThatFit } from '../../common/clip';
import type { Problem } from '../../files/language-service';
import { toLf } from '../../files/lines';
import { isNotebook } from '../../files/notebook';
import type { Place } from '../../files/paths';
import type { ToolOutput } from '../../kernel/tool';
import type { FileToolContext } from '../context';

/** Shared by the files of one result. */
const MAX_STORED_DIFF_CHARS = 20_000;
const MAX_CHECKED_FILES = 5;
const MAX_LISTED_ERRORS = 10;
const MAX_ERROR_CHARS = 300;
const MAX_ATTEMPTS = 6;
const BIG_SHRINK_LINES = 20;
const PLACEHOLDER =
  /^\+\W*(\.\.\.|…)\W*$|^\+\s*(\/\/|#|\{?\/\*|\*|<!--|--|;|%|\[|\(|\.\.\.|…).*(\b(unchanged|omitted|rest of|remains?|remaining|existing|same as|as before|previous)\b|\.\.\.|…)/im;

/** Gives the same changes for the files as they are now. */
type Replan = () => Promise<Change[]>;

/** Writes the changes, and tells the model what came of them. */
export async function applyChanges(
  kit: FileToolContext,
  workspace: Workspace,
  planned: readonly Change[],
  replan?: Replan,
): Promise<ToolOutput> {
  const errors = () =>
    Promise.all(
      planned.slice(0, MAX_CHECKED_FILES).map(({ place }) => findErrors(workspace, place)),
    );
  const earlier = await errors();
  const { changes, diffs } = await write(workspace, planned, replan);
  const later = await errors();
  const reports = changes.map(async (change, at) => {
    const { place, before, after } = change;
    kit.readings.wrote(place, before?.text, after);
    const { added, removed } = diffs[at]!;
    const lines = [
      `${before ? 'Edited' : 'Created'} ${place.shown} (+${added} -${removed}).`,
      before?.unsaved &&
        'It had unsaved changes, so the edit is in the editor and not yet on disk.',
      describeErrors(before ? earlier[at] : [], later[at]),
      await describeDrift(workspace, change),
    ];
    return lines.filter(Boolean).join(' ');
  });
  const files = diffs.map((diff) => shortened(diff, MAX_STORED_DIFF_CHARS / diffs.length));
  return {
    text: clip((await Promise.all(reports)).join('\n'), kit.maxResultChars),
    details: { kind: 'edit', files } satisfies EditDetails,
  };
}

/** The user may be typing elsewhere in the file. */
async function write(workspace: Workspace, changes: readonly Change[], replan?: Replan) {
  for (let attempt = 1; ; attempt++) {
    const diffs = changes.map(({ place, before, after }) =>
      diffFile(place.shown, before?.text, after),
    );
    try {
      await workspace.write(
        changes.map((change, at) => ({ ...change, warning: checkPlaceholder(diffs[at]!) })),
      );
      return { changes, diffs };
    } catch (error) {
      if (!(error instanceof ChangedMeanwhile) || !replan || attempt === MAX_ATTEMPTS) throw error;
      changes = await replan();
    }
  }
}

function checkPlaceholder({ path, diff, added, removed }: FileDiff): string | undefined {
  const shrinks = removed >= BIG_SHRINK_LINES && added < removed / 2;
  if (!shrinks || !PLACEHOLDER.test(diff)) return undefined;
  return l10n.t(
    'This removes {0} lines of {1}, and a comment seems to stand in for them.',
    removed,
    path,
  );
}

/** A failed check, or Stop, must not make a written edit look as though it had failed. */
async function findErrors(workspace: Workspace, place: Place): Promise<Problem[] | undefined> {
  try {
    if (isNotebook(place.path)) return undefined;
    return (await workspace.language.problems(place))?.filter(
      ({ severity }) => severity === 'error',
    );
  } catch {
    return undefined;
  }
}

/** An edit moves lines, so an error counts as old if its message was there before. */
function describeErrors(earlier: Problem[] | undefined, later: Problem[] | undefined): string {
  if (!later) return 'Not checked for errors.';
  const old = (earlier ?? []).map(({ message }) => message);
  const caused = later.filter(({ message }) => {
    const at = old.indexOf(message);
    if (at >= 0) old.splice(at, 1);
    return at < 0;
  });
  if (caused.length === 0) return 'No new errors in it.';
  const listed = caused
    .slice(0, MAX_LISTED_ERRORS)
    .map(({ line, column, message }) => `\n${line}:${column} ${clip(message, MAX_ERROR_CHARS)}`);
  return `${earlier ? 'New errors' : 'Errors, perhaps older'} (${caused.length}):${listed.join('')}`;
}

async function describeDrift(workspace: Workspace, { place, after }: Change) {
  try {
    const now = await workspace.read(place);
    if (!now || toLf(now.text) === toLf(after)) return undefined;
    const { diff } = diffFile(place.shown, after, now.text);
    return `\nThen a formatter or the user changed it:\n${diff}`;
  } catch {
    return undefined;
  }
}

function shortened(file: FileDiff, max: number): FileDiff {
  if (file.diff.length <= max) return file;
  return { ...file, diff: [...linesThatFit(file.diff.split('\n'), max), '@@ … @@'].join('\n') };
}
