import { abortable } from '../../common/within';
import type { Place } from '../../files/paths';
import type { Workspace, Writer } from '../change';
import { refuseIfDenied } from './approve';
import { movePaths, planMoves } from './move';
import { createObserver } from './observer';
import type { WorkspaceOptions } from './options';
import { removePaths } from './remove';
import { checkEdit, writeEdits } from './write-edits';

export type { WorkspaceOptions };

/** The files as one tool call sees them. Every write is checked, approved and recorded. */
export function openWorkspace(options: WorkspaceOptions): Workspace {
  const { reader, editor, journals, call } = options;
  const thenTrim = async <T>(writing: Promise<T>) => {
    const result = await writing;
    await journals.trim(options);
    return result;
  };
  const writer: Writer = {
    check(edit) {
      refuseIfDenied(options);
      checkEdit(options, edit);
    },
    write: (edits) => thenTrim(writeEdits(options, edits)),
    remove: (paths) => thenTrim(removePaths(options, paths)),
    planMoves: (requests) => planMoves(options, requests),
    move: (moves, edits) => thenTrim(movePaths(options, moves, edits)),
    getDefaultEol: ({ path }) => editor.defaultEol(path),
  };
  // The check after a write may outlast Stop, and a written edit must still be reported.
  const problems = (place: Place) => abortable(reader.language.problems(place), call.signal);
  const language = withAccess({ ...reader.language, problems }, call.signal);
  const { signal } = call;
  return withAccess({ ...reader, ...writer, ...createObserver(options), language, signal }, signal);
}

/** Every method refuses once the call is over, so a tool that ignores Stop can do no harm. */
function withAccess<T extends object>(target: T, signal: AbortSignal): T {
  return new Proxy(target, {
    get(_, name) {
      const member: unknown = Reflect.get(target, name);
      if (typeof member !== 'function') return member;
      return (...input: unknown[]): unknown => {
        signal.throwIfAborted();
        return member.apply(target, input);
      };
    },
  });
}
