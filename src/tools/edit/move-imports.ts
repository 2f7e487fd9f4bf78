import { relocate, type Edit, type Move, type Workspace } from '../../changes/change';
import type { Place } from '../../files/paths';
import { getErrorMessage } from '../../kernel/events';
import { findBrokenPaths } from '../../map/code-map';
import type { Repairs } from '../../map/messages';
import { readImports } from '../../map/source-text';

const MAX_NAMED_PATHS = 5;

export interface ImportPlan {
  /** At the places that the files have before the moves. */
  edits: Edit[];
  /** For the model: what may be broken after them. */
  gaps: string[];
}

/** Works out how the imports of JavaScript and TypeScript follow the moves. Changes nothing. */
export async function planImports(
  workspace: Workspace,
  moves: Move[],
  movedFiles: Place[],
): Promise<ImportPlan> {
  const plan: ImportPlan = { edits: [], gaps: [] };
  const { files, complete } = await findBrokenPaths(workspace, moves, movedFiles, workspace.signal);
  if (!complete) plan.gaps.push('The workspace is too large to find all imports. Search for more.');
  for (const { place, repairs } of files) {
    const { shown } = relocate(place, moves);
    try {
      if (!repairs) throw new Error('It is too large or unreadable, and was not searched.');
      const { edit, left } = await rewrite(workspace, place, repairs);
      if (edit) {
        workspace.check(edit);
        plan.edits.push(edit);
      }
      const named = left.slice(0, MAX_NAMED_PATHS).join(', ');
      const more = left.length > MAX_NAMED_PATHS ? ' and more' : '';
      if (named) plan.gaps.push(`${shown}: These paths were left as they are: ${named}${more}`);
    } catch (error) {
      plan.gaps.push(`${shown}: ${getErrorMessage(error)}`);
    }
  }
  return plan;
}

/** Only imports are rewritten. Another string may look like a path and mean something else. */
async function rewrite(workspace: Workspace, place: Place, repairs: Repairs) {
  const before = await workspace.read(place);
  const text = before?.text ?? '';
  const imports = (await readImports(place.path, text, workspace.signal)) ?? [];
  let [after, rest] = [text, text];
  for (const { target, start = -1 } of imports.sort((a, b) => b.start! - a.start!)) {
    const old = target.replace(/\?.*/, '');
    const repaired = repairs.get(old);
    // A quote or a backslash in a name would end or change the string.
    if (!repaired || /['"`\\\n]|\$\{/.test(repaired) || !text.startsWith(old, start)) continue;
    after = after.slice(0, start) + repaired + after.slice(start + old.length);
    rest = rest.slice(0, start) + rest.slice(start + old.length);
  }
  const isLeft = (path: string) =>
    [`'${path}'`, `"${path}"`, `\`${path}\``, `${path}?`].some((each) => rest.includes(each));
  // Code is full of strings such as './' that name no file.
  const isPath = (path: string) => /\w/.test(path) || imports.some((it) => it.target === path);
  const left = [...repairs.keys()].filter((path) => isLeft(path) && isPath(path));
  return { edit: after === text ? undefined : { place, before, after }, left };
}
