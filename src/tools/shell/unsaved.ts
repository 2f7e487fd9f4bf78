import type { Ask } from '../../common/question';
import type { Place } from '../../files/paths';
import type { FileAccess } from '../../files/types';
import type { ToolContext } from '../../kernel/tool';
import type { SaveQuestion } from './details';

export interface SaveOptions extends FileAccess {
  ask: Ask<SaveQuestion>;
}

/** The files whose unsaved changes a command would not see. */
export async function listUnsaved({ reader, editor }: FileAccess): Promise<Place[]> {
  const resolving = editor.unsavedFiles().map((real) => reader.resolve(real).catch(() => []));
  return (await Promise.all(resolving)).flat();
}

/** Gives those that stay unsaved. */
export async function offerToSave(options: SaveOptions, call: ToolContext): Promise<Place[]> {
  const places = await listUnsaved(options);
  if (places.length === 0) return [];
  const paths = places.map(({ shown }) => shown);
  const { allow } = await options.ask({ kind: 'save', paths }, call);
  const unsaved: Place[] = [];
  for (const place of places) {
    if (!allow || !(await options.editor.save(place.real))) unsaved.push(place);
  }
  return unsaved;
}
