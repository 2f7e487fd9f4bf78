import type { ToolContext, ToolOutput } from '../kernel/tool';
import type { Position, RenameEdits } from '../workspace/language-service';
import { linesOf, withEndsOf } from '../workspace/line-diff';
import type { Change, Place } from '../workspace/workspace';
import { applyChanges } from './apply-changes';
import type { ToolKit } from './tool-kit';

/** Renames through the language server, as one change. One file out of reach stops all of it. */
export async function renameSymbol(
  kit: ToolKit,
  call: ToolContext,
  place: Place,
  position: Position,
  newName: string,
): Promise<ToolOutput> {
  const workspace = kit.workspace(call);
  const files = await workspace.language.rename(place, position, newName);
  if (!files) throw new Error('No language server can rename this. Use search and edit_file.');
  // By real path, since a server may know one file under two names.
  const changes = new Map<string, Change>();
  for (const { path, edits } of files) {
    const target = await workspace.resolve(path);
    const before = await workspace.read(target);
    if (!before) throw new Error(`Nothing was renamed: ${target.shown} no longer exists.`);
    const after = withEndsOf(before.text, withEdits(before.text, edits));
    if (after !== before.text) changes.set(target.real, { place: target, before, after });
  }
  if (changes.size === 0) throw new Error('The language server found nothing to rename.');
  return applyChanges(kit, workspace, [...changes.values()]);
}

function withEdits(text: string, edits: RenameEdits['edits']): string {
  const starts = [0];
  for (const line of linesOf(text)) starts.push(starts.at(-1)! + line.length);
  const offsetOf = ({ line, column }: Position) => (starts[line - 1] ?? text.length) + column - 1;
  let [result, copied] = ['', 0];
  for (const edit of edits.toSorted((a, b) => offsetOf(a.start) - offsetOf(b.start))) {
    result += text.slice(copied, offsetOf(edit.start)) + edit.text;
    copied = offsetOf(edit.end);
  }
  return result + text.slice(copied);
}
