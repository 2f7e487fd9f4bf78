import * as l10n from '@vscode/l10n';
import { denial, type Ask } from '../common/question';
import { abortable } from '../common/within';
import type { Place } from '../files/paths';
import type { FileAccess } from '../files/types';
import { getErrorMessage } from '../kernel/events';
import { Denied, type ToolContext } from '../kernel/tool';
import type { Change, EditQuestion, Observer, Workspace, Writer } from './change';
import { diffFile } from './file-diff';
import {
  ChangedMeanwhile,
  createFileWriter,
  sameBytes,
  type FileChange,
  type FileWriter,
} from './file-writer';
import type { Journal } from './journal';
import { withJournal } from './journal-writer';
import { isProtected } from './protected-files';
import { addsRemoteSchema } from './remote-schemas';

export interface WorkspaceOptions extends FileAccess {
  journal: Journal;
  run: string;
  call: ToolContext;
  ask: Ask<EditQuestion>;
  permission: () => 'read-only' | 'ask' | 'auto';
  onAlways: () => void;
}

type Write = Writer['write'];

/** The files as one tool call sees them. A write passes the wrappers from the last to the first. */
export function openWorkspace(options: WorkspaceOptions): Workspace {
  const { reader, call } = options;
  let write = journalled(options);
  // The user may switch to Ask while a question waits.
  write = withWritesRefused(write, options);
  write = withApproval(write, options);
  write = withCheck(write, options);
  write = withWritesRefused(write, options);
  // The check after a write may outlast Stop, and a written edit must still be reported.
  const problems = (place: Place) => abortable(reader.language.problems(place), call.signal);
  const language = withAccess({ ...reader.language, problems }, call.signal);
  const observer: Observer = {
    observe: async (work) => ({
      value: await work(),
      changes: { files: [], uncovered: [], unknown: true },
    }),
    describeCoverage: () => Promise.resolve([]),
  };
  return withAccess({ ...reader, ...observer, language, write }, call.signal);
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

function withWritesRefused(write: Write, { permission }: WorkspaceOptions): Write {
  return async (changes) => {
    if (permission() !== 'read-only') return write(changes);
    throw new Denied('Files are read-only here. Describe the change instead of making it.');
  };
}

/** Nobody is asked about a change that cannot be made. */
function withCheck(write: Write, options: WorkspaceOptions): Write {
  return async (changes) => {
    const writer = createFileWriter(options);
    for (const change of changes) await writer.check(await encoded(change, options));
    return write(changes);
  };
}

function withApproval(write: Write, options: WorkspaceOptions): Write {
  return async (changes) => {
    const warning = await collectWarnings(changes, options);
    if (!warning && options.permission() === 'auto') return write(changes);
    const files = changes.map(({ place, before, after }) =>
      diffFile(place.shown, before?.text, after),
    );
    const previews = changes.map(({ place, before, after }) => ({
      path: place.shown,
      before: before?.text ?? '',
      after,
    }));
    const rename = changes[0]?.rename;
    const answer = await options.ask(
      { kind: 'edit', files, ...(rename && { rename }), ...(warning && { warning }) },
      options.call,
      previews,
    );
    if (!answer.allow) throw denial('edit', answer.reason);
    if (answer.always && !warning) options.onAlways();
    // No longer a `ChangedMeanwhile`, on which a tool would try again with a diff not yet seen.
    return write(changes).catch((cause) => {
      throw cause instanceof ChangedMeanwhile ? new Error(cause.message) : cause;
    });
  };
}

async function collectWarnings(changes: readonly Change[], { reader }: WorkspaceOptions) {
  const warnings = changes.map(async (change) => [
    (await isProtected(change.place, reader.roots)) &&
      l10n.t('{0} is configuration that can run code or steer an agent.', change.place.shown),
    addsRemoteSchema(change) &&
      l10n.t('{0} names a new remote schema, which the editor may fetch.', change.place.shown),
    change.warning,
  ]);
  return (await Promise.all(warnings)).flat().filter(Boolean).join(' ');
}

function journalled(options: WorkspaceOptions): Write {
  return (changes) =>
    options.journal.open(async (ledger) => {
      const writer = withJournal(createFileWriter(options), ledger, {
        kind: 'edit',
        run: options.run,
      });
      const all = await Promise.all(changes.map((change) => encoded(change, options)));
      for (const change of all.slice(1)) await writer.check(change);
      options.call.signal.throwIfAborted();
      await applyAll(all, writer, options);
    });
}

/** If one change fails, those before it are taken back. */
async function applyAll(changes: FileChange[], writer: FileWriter, { reader }: WorkspaceOptions) {
  const done: FileChange[] = [];
  const takeBack = async (change: FileChange) => {
    const now = await reader.read(change.place);
    if (now?.text !== change.after) throw new Error('It has changed again.');
    await writer.apply({ ...change, before: now, after: change.before?.text });
  };
  try {
    for (const change of changes) {
      await writer.apply(change);
      done.push(change);
    }
  } catch (cause) {
    if (done.length === 0) throw cause;
    let message = getErrorMessage(cause);
    for (const change of done) {
      await takeBack(change).catch(() => (message += ` ${change.place.shown} keeps its edit.`));
    }
    throw new Error(message, { cause });
  }
}

async function encoded(change: Change, { editor }: WorkspaceOptions): Promise<FileChange> {
  const { place, before } = change;
  const setting = editor.defaultEncoding(place.path);
  if (!before || before.encoding === setting) return { ...change, encoding: setting };
  // A hidden document keeps its encoding for minutes after the user has corrected the setting.
  const fits = sameBytes(await editor.encode(before.text, before.encoding), before.bytes);
  const stale = !fits && sameBytes(await editor.encode(before.text, setting), before.bytes);
  return { ...change, encoding: stale ? setting : before.encoding };
}
