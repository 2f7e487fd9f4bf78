import type { Edit, Workspace } from '../../changes/change';
import type { FileDiff } from '../../changes/file-diff';
import type { Place } from '../../files/paths';
import type { TextFile } from '../../files/types';
import { toError } from '../../kernel/events';
import type { ToolSpec } from '../../kernel/provider';
import type { ToolOutput } from '../../kernel/tool';
import type { FileToolContext } from '../context';
import {
  checkPlaceholder,
  createOutput,
  describeEdit,
  diffEdit,
  writeAndCheck,
} from './apply-changes';

/**
 * Works out one call's edit, or a result that needs none. `read` gives a file as the earlier calls
 * of the batch leave it, and `stored` as it is.
 */
export type EditPlanner = (
  workspace: Workspace,
  read: (place: Place) => Promise<TextFile | undefined>,
  stored: (place: Place) => Promise<TextFile | undefined>,
) => Promise<Edit | string>;

type Result = ToolOutput | Error;

/** A tool whose calls are planned one by one, and written together. */
export interface EditDefinition extends Omit<ToolSpec, 'name'> {
  parse(input: unknown): EditPlanner;
}

/** The consecutive edits of a step are decided, written and checked together. */
export async function runEdits(
  context: FileToolContext,
  workspace: Workspace,
  plans: EditPlanner[],
): Promise<Result[]> {
  const { steps, edits } = await planAll(workspace, plans);
  const paths = [...edits.keys()];
  const outcome = await (paths.length > 0
    ? writeAndCheck(context, workspace, [...edits.values()]).catch(toError)
    : undefined);
  const getWritten = (real: string) =>
    outcome instanceof Error ? outcome : (outcome?.written[paths.indexOf(real)] ?? []);
  const last = steps.findLastIndex(
    (step) => 'real' in step && !(getWritten(step.real) instanceof Error),
  );
  return steps.map((step, at) => {
    if (!('real' in step)) return step;
    const notes = getWritten(step.real);
    if (notes instanceof Error) return notes;
    const isLastOfFile = !steps
      .slice(at + 1)
      .some((later) => 'real' in later && later.real === step.real);
    const text = [describeEdit(step.diff), ...(isLastOfFile ? notes : [])].join(' ');
    const check = at === last && !(outcome instanceof Error) ? outcome?.check : undefined;
    return createOutput(context, text, [step.diff], check);
  });
}

/** Each call's own diff, and the net edit of each file by its real path. */
async function planAll(workspace: Workspace, plans: EditPlanner[]) {
  const edits = new Map<string, Edit>();
  const stored = async (place: Place) => {
    const earlier = edits.get(place.real);
    return earlier ? earlier.before : workspace.read(place);
  };
  const read = async (place: Place): Promise<TextFile | undefined> => {
    const earlier = edits.get(place.real);
    if (!earlier) return workspace.read(place);
    const blank = { unsaved: false, encoding: '', bytes: new Uint8Array() };
    return { ...(earlier.before ?? blank), text: earlier.after };
  };
  const planOne = async (plan: EditPlanner) => {
    const edit = await plan(workspace, read, stored);
    if (typeof edit === 'string') return { text: edit };
    const { real } = edit.place;
    const diff = diffEdit(edit);
    const earlier = edits.get(real);
    const warning = earlier?.warning ?? checkPlaceholder(diff);
    const net = { ...(earlier ?? edit), after: edit.after, warning };
    workspace.check(net);
    edits.set(real, net);
    return { real, diff };
  };
  const steps: (Result | { real: string; diff: FileDiff })[] = [];
  for (const plan of plans) steps.push(await planOne(plan).catch(toError));
  return { steps, edits };
}
