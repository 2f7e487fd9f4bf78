import * as l10n from '@vscode/l10n';
import { toLf } from '../../files/lines';
import { isNotebook, parseCells } from '../../files/notebook';
import type { Place } from '../../files/paths';
import type { FileAccess } from '../../files/types';
import { getErrorMessage, toError } from '../../kernel/events';
import type { Edit, EditRequest } from '../change';
import { commit } from '../commit';
import { encodeExactly, isWritable } from '../encoding';
import { diffFile } from '../file-diff';
import { describeFile, statExactly, type TrackedFolder } from '../journal/tracked-folder';
import { listParents, type Change } from '../journal/version';
import { checkRoot, describeRace } from '../journal/write';
import { findFolder } from '../journals';
import { merge } from '../merge';
import { approve, refuseIfDenied } from './approve';
import type { WorkspaceOptions } from './options';
import { addsRemoteSchema } from './remote-schemas';

/** Throws, naming the cause, unless the edit can be made exactly. Changes nothing. */
export function checkEdit(
  files: FileAccess,
  { place, before, after }: Edit,
): { bytes: Uint8Array; encoding: string } {
  const { editor } = files;
  checkWritable(files, place);
  if (
    !before?.unsaved &&
    editor.unsavedText(place.real) === undefined &&
    editor.unsavedFiles().includes(place.real)
  ) {
    throw new Error(
      l10n.t('{0} has unsaved changes in a special editor. Save it first.', place.shown),
    );
  }
  if (isNotebook(place.path) && !parseCells(after)) {
    throw new Error(
      before?.text && !parseCells(before.text)
        ? l10n.t('{0} is not a valid notebook now, and this edit would not mend it.', place.shown)
        : l10n.t('{0} would not be a valid notebook.', place.shown),
    );
  }
  const encoding = before?.encoding ?? editor.defaultEncoding(place.path);
  const old = before?.unsaved ? undefined : before;
  return { encoding, bytes: encodeExactly(place, old, after, encoding) };
}

export function checkWritable({ editor }: FileAccess, place: Place): void {
  if (editor.isReadOnly(place.path)) {
    throw new Error(l10n.t('{0} is read-only by the setting files.readonlyInclude.', place.shown));
  }
  if (!statExactly(place.real)?.isSymbolicLink() && !isWritable(place.real))
    throw new Error(l10n.t('{0} is read-only.', place.shown));
}

/** One question and one record for all. Gives each edit as it was made, or why it was not. */
export async function writeEdits(
  options: WorkspaceOptions,
  edits: readonly Edit[],
): Promise<(Edit | Error)[]> {
  refuseIfDenied(options);
  const rename = edits[0]?.rename;
  const denials = await approve(options, {
    places: edits.map(({ place }) => place),
    warnings: edits.flatMap(listWarnings),
    describe: () => ({
      ...describeEdits(edits),
      ...(rename && { rename }),
    }),
  });
  return writeApproved(options, edits, denials);
}

export function describeEdits(edits: readonly Edit[]): ReturnType<EditRequest['describe']> {
  return {
    files: edits.map(({ place, before, after }) => diffFile(place.shown, before?.text, after)),
    previews: edits.map(({ place, before, after }) => ({
      path: place.shown,
      before: before?.text ?? '',
      after,
    })),
  };
}

export async function writeApproved(
  options: WorkspaceOptions,
  edits: readonly Edit[],
  denials = new Map<string, Error>(),
): Promise<(Edit | Error)[]> {
  const rename = edits[0]?.rename;
  const { journals, origin, call } = options;
  return journals.openToWrite(options, async (folders) => {
    const planned: (Planned | Error)[] = [];
    for (const edit of edits) {
      call.signal.throwIfAborted();
      planned.push(
        denials.get(edit.place.shown) ?? (await plan(options, folders, edit).catch(toError)),
      );
    }
    const refusal = planned.find((each) => each instanceof Error);
    if (rename && refusal) throw refusal;
    call.signal.throwIfAborted();
    const ready = planned.flatMap((each) => (each instanceof Error ? [] : each));
    const failures = await commitAll(ready, (folder, changes) =>
      commit(folder, { by: 'edit', ...origin }, [...listNewFolders(folder, changes), ...changes]),
    );
    const [failure] = failures.values();
    if (rename && failure) throw await takeBack(options, ready, failures, failure);
    return planned.map((each) =>
      each instanceof Error ? each : (failures.get(each) ?? each.edit),
    );
  });
}

interface Planned {
  edit: Edit;
  folder: TrackedFolder;
  change: Change;
}

function listWarnings(edit: Edit): string[] {
  const { place, warning } = edit;
  const schema = l10n.t('{0} names a new remote schema, which the editor may fetch.', place.shown);
  return [...(addsRemoteSchema(edit) ? [schema] : []), ...(warning ? [warning] : [])];
}

async function plan(files: FileAccess, folders: TrackedFolder[], approved: Edit): Promise<Planned> {
  const { place } = approved;
  const { folder, path } = findFolder(folders, place);
  checkRoot(folder.root);
  const now = await files.reader.resolve(place.path, { exact: true });
  if (now.real !== place.real) throw describeRace(place);
  const edit = await refit(files, approved);
  const { before, after } = edit;
  const { bytes, encoding } = checkEdit(files, edit);
  if (before?.unsaved) {
    const [old, wanted] = [before.text, after].map((text) => ({
      ...folder.stageText(text),
      encoding,
    }));
    return { edit, folder, change: { path, before: old!, after: wanted! } };
  }
  const stats = statExactly(place.real);
  const about = { ...(stats && describeFile(stats)), encoding };
  const old = before ? { ...folder.stage(before.bytes), ...about } : null;
  return {
    edit,
    folder,
    change: { path, before: old, after: { ...folder.stage(bytes), ...about } },
  };
}

/** The same hunks in the file as it is now, if what happened meanwhile left them alone. */
async function refit({ reader }: FileAccess, edit: Edit): Promise<Edit> {
  const { place, before, after } = edit;
  const now = await reader.read(place);
  if (now?.text === before?.text) return { ...edit, before: now };
  if (!now || !before) throw describeRace(place);
  const merged = merge(before.text, now.text, after, () => {
    throw describeRace(place);
  });
  if (toLf(merged) === toLf(now.text)) throw describeRace(place);
  return { ...edit, before: now, after: merged };
}

/** The folders that have to be made for these changes. */
export function listNewFolders(folder: TrackedFolder, changes: readonly Change[]): Change[] {
  const parents = changes.flatMap(({ path, before }) => (before ? [] : listParents(path)));
  const planned = new Set(changes.map(({ path }) => path));
  return [...new Set(parents)]
    .filter((path) => !planned.has(path) && !statExactly(folder.locate(path).real))
    .map((path) => ({ path, before: null, after: { folder: true } }));
}

async function commitAll(
  all: Planned[],
  write: (folder: TrackedFolder, changes: Change[]) => Promise<Map<string, string>>,
) {
  const failures = new Map<Planned, Error>();
  for (const folder of new Set(all.map((each) => each.folder))) {
    const own = all.filter((each) => each.folder === folder);
    const changes = own.map(({ change }) => change);
    const reasons = await write(folder, changes).catch(
      (error) => new Map(changes.map(({ path }) => [path, getErrorMessage(error)])),
    );
    for (const each of own) {
      const reason = reasons.get(each.change.path);
      if (reason !== undefined) failures.set(each, new Error(reason));
    }
  }
  return failures;
}

/** Half a rename would break the code. */
async function takeBack(
  { origin }: WorkspaceOptions,
  all: Planned[],
  failures: Map<Planned, Error>,
  cause: Error,
): Promise<Error> {
  const inverses = all
    .filter((each) => !failures.has(each))
    .map(({ change: { path, before, after }, ...rest }) => ({
      ...rest,
      change: { path, before: after, after: before },
    }));
  const stuck = await commitAll(inverses, (folder, changes) =>
    commit(folder, { by: 'edit', ...origin }, changes),
  );
  const notes = [...stuck.keys()].map(({ edit }) => ` ${edit.place.shown} keeps its edit.`);
  return new Error(cause.message + notes.join(''), { cause });
}
