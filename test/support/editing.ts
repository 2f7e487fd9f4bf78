import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  cpSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { TrackedFolder } from '../../src/changes/journal/tracked-folder';
import { Journals, type JournalOptions } from '../../src/changes/journals';
import { keep, listPending, type Selection } from '../../src/changes/review/pending';
import { reject } from '../../src/changes/review/reject';
import { getRunStatus } from '../../src/changes/review/run-status';
import type { Direction, Reversal } from '../../src/changes/undo/reversal';
import { reverse } from '../../src/changes/undo/undo';
import { openWorkspace } from '../../src/changes/workspace/open';
import type { Answer, Preview } from '../../src/common/question';
import { ReadTracker } from '../../src/files/read-tracker';
import type { FileAccess } from '../../src/files/types';
import type { ToolCall, ToolResult } from '../../src/kernel/message';
import { Registry } from '../../src/kernel/registry';
import { run as runLoop } from '../../src/kernel/scheduler';
import type { FileToolContext } from '../../src/tools/context';
import type { Question } from '../../src/tools/details';
import { deleteFileTool } from '../../src/tools/edit/delete-file';
import { editFileTool, writeFileTool } from '../../src/tools/edit/edit-tools';
import { moveFileTool } from '../../src/tools/edit/move-file';
import { scratchWorkspace, toolContext } from './fake-editor';
import { policyOver } from './policy';

/** The edit tools behind a real workspace and journal. Set `run`, `permission` and `answer` at will. */
export function agentOver(files: FileAccess, options: JournalOptions & { storage?: string } = {}) {
  const storage = options.storage ?? mkdtempSync(join(tmpdir(), 'loupe-journal-'));
  const guards = {
    get isReadOnly() {
      return agent.permission === 'read-only';
    },
    get edits() {
      return agent.permission === 'auto' ? 'auto' : 'ask';
    },
  };
  const policy = policyOver(guards, async (question, _, previews) => {
    agent.asked.push({ question, previews });
    return agent.answer();
  });
  const context: FileToolContext = {
    readings: new ReadTracker(),
    maxResultChars: 20_000,
    workspace: (call) =>
      openWorkspace({
        ...files,
        call,
        journals: agent.journals,
        origin: { run: agent.run, conversation: 'chat' },
        policy,
      }),
  };
  const agent = {
    context,
    files,
    storage,
    journals: new Journals(storage, options),
    run: 'run-1',
    permission: 'auto' as 'read-only' | 'ask' | 'auto',
    answer: (): Answer => ({ allow: true }),
    asked: [] as { question: Question; previews?: Preview[] }[],
    edit: (path: string, old_text: string, new_text: string, replace_all?: boolean) =>
      editFileTool(context).run({ path, old_text, new_text, replace_all }, toolContext()),
    write: (path: string, content: string) =>
      writeFileTool(context).run({ path, content }, toolContext()),
    async see(path: string) {
      const place = await files.reader.resolve(path);
      context.readings.saw(place, (await files.reader.read(place))!.text);
      context.readings.deliver();
    },
    move: (from: string, to: string) => moveFileTool(context).run({ from, to }, toolContext()),
    delete: (path: string) => deleteFileTool(context).run({ path }, toolContext()),
    /** Makes the calls as one step of the real scheduler. Gives their results, in order. */
    async step(...calls: (readonly [name: string, input: object])[]) {
      const makers = {
        edit_file: editFileTool,
        write_file: writeFileTool,
        move_file: moveFileTool,
        delete_file: deleteFileTool,
      };
      const tools = Object.entries(makers).map(([name, make]) => ({
        ...make(context),
        name,
        readOnly: false,
      }));
      const blocks = calls.map(([name, input], at): ToolCall => ({
        type: 'tool_call',
        id: `${at}`,
        name,
        input: JSON.stringify(input),
      }));
      const results: ToolResult[] = [];
      await runLoop({
        maxSteps: 1,
        registry: new Registry(tools),
        provider: { reply: async () => ({ blocks, stop: 'end' }) },
        memory: { load: async () => ({ system: '', tools: [], messages: [] }), async append() {} },
        signal: toolContext().signal,
        listener: (event) =>
          event.type === 'tool_end' && (results[Number(event.result.callId)] = event.result),
      });
      return results;
    },
    /** Runs a line of `sh` in the first folder as the agent's command, whatever its exit code. */
    async command(line: string, named: string[] = []) {
      const env = { PATH: process.env.PATH, HOME: storage };
      const run = async () =>
        execFileSync('sh', ['-c', `(${line}) 2>&1; true`], {
          cwd: files.reader.roots[0]!.path,
          env,
        });
      return (await context.workspace(toolContext()).observe(run, named)).changes;
    },
    /** On journals that are read anew, as after a restart. */
    reopen: <T>(work: (folders: TrackedFolder[]) => Promise<T>) =>
      new Journals(storage, options).open(files, work),
    reverse: (direction: Direction, run: string, rest = false) =>
      agent.reopen((folders) => reverseRun(folders, direction, run, rest)),
    undo: (run = 'run-1', rest = false) => agent.reverse('undo', run, rest),
    redo: (run = 'run-1', rest = false) => agent.reverse('redo', run, rest),
    status: (run = 'run-1') => agent.reopen(async (folders) => getRunStatus(folders, run)),
    pending: () => agent.reopen(listPending),
    keep: (selection: Selection = {}) => agent.reopen((folders) => keep(folders, selection)),
    reject: (selection: Selection = {}) => agent.reopen((folders) => reject(folders, selection)),
    remove: () => rmSync(storage, { recursive: true, force: true }),
  };
  return agent;
}

/** With `rest`, agrees to whatever is asked, with each box as the panel first shows it. */
export async function reverseRun(folders, direction: Direction, run: string, rest = false) {
  const plan = await reverse(folders, direction, [run]);
  if (!plan.isBlocked || !rest) return plan;
  const left = plan.doubtful.filter(({ doubt }) => doubt === 'movedIn');
  return reverse(folders, direction, [run], {
    plan,
    except: new Set(left.map(({ place }) => place.real)),
  });
}

/** Call inside `describe`. Gives a maker of scratch projects that are removed after each test. */
export function useProjects() {
  const removals: (() => void)[] = [];
  afterEach(() => removals.splice(0).forEach((remove) => remove()));
  return (
    content: Parameters<typeof scratchWorkspace>[0] = {},
    options: Parameters<typeof scratchWorkspace>[1] & JournalOptions = {},
  ) => {
    const scratch = scratchWorkspace(content, options);
    const { path, put, editor, reader } = scratch;
    const agent = agentOver({ reader, editor }, options);
    removals.push(scratch.remove, agent.remove);
    const bytes = (name: string) => readFileSync(path(name));
    const text = (name: string) => bytes(name).toString();
    return Object.assign(agent, {
      path,
      put,
      editor,
      bytes,
      text,
      tree: () => readTree(path('.')),
    });
  };
}

/** What came of each file that was written or needed nothing, and then of each that stood in the way. */
export function outcomes({
  reports,
  obstacles,
}: Pick<Reversal, 'reports' | 'obstacles'>): string[] {
  const blocked = obstacles.map(({ reason }) => (/conflicts/.test(reason) ? 'conflict' : reason));
  return [...reports.map(({ outcome }) => outcome), ...blocked];
}

/** Every byte, mode, link and folder below `folder`, but for `.git`. */
export function readTree(folder: string, prefix = ''): Record<string, string> {
  const entries = readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    const stats = lstatSync(path);
    const mode = (stats.mode & 0o7777).toString(8);
    if (name === '.git') return [];
    if (stats.isSymbolicLink()) return [[prefix + name, `link ${readlinkSync(path)}`]];
    if (stats.isDirectory())
      return [
        [prefix + name, `folder ${mode}`],
        ...Object.entries(readTree(path, `${prefix}${name}/`)),
      ];
    const bytes = readFileSync(path);
    const content =
      bytes.length < 200
        ? bytes.toString('latin1')
        : createHash('sha1').update(bytes).digest('hex');
    return [[prefix + name, `${mode} ${content}`]];
  });
  return Object.fromEntries(entries);
}

export function hex(digits: string, text = ''): Buffer {
  return Buffer.concat([Buffer.from(digits.replaceAll(' ', ''), 'hex'), Buffer.from(text)]);
}

/** Lays out the project and a journal of format 1. Gives the conversations' folder. */
export function copyOldJournal(project: string, storage: string): string {
  const fixture = resolve('test/fixtures/journal-1');
  const changes = join(storage, 'conversations', 'old-chat', 'changes');
  cpSync(join(fixture, 'project'), project, { recursive: true });
  cpSync(join(fixture, 'changes'), changes, { recursive: true });
  const index = readFileSync(join(changes, 'index.json'), 'utf8');
  const moved = index.replace(/"\/project(.*?)"/g, (_, rest) =>
    JSON.stringify(join(project, rest)),
  );
  writeFileSync(join(changes, 'index.json'), moved);
  return join(storage, 'conversations');
}
