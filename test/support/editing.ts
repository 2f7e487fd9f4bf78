import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Journal } from '../../src/changes/journal';
import { reverse } from '../../src/changes/undo';
import { openWorkspace, type WorkspaceOptions } from '../../src/changes/workspace';
import type { Answer, Preview } from '../../src/common/question';
import { ReadTracker } from '../../src/files/read-tracker';
import type { FileAccess } from '../../src/files/types';
import type { FileToolContext } from '../../src/tools/context';
import type { Question } from '../../src/tools/details';
import { editFileTool } from '../../src/tools/edit/edit-file';
import { writeFileTool } from '../../src/tools/edit/write-file';
import { scratchWorkspace, toolContext } from './fake-editor';

/** The edit tools behind a real door and journal. Set `run`, `permission` and `answer` at will. */
export function agentOver(files: FileAccess, quotaBytes?: number) {
  const storage = mkdtempSync(join(tmpdir(), 'loupe-journal-'));
  const kit: FileToolContext = {
    readings: new ReadTracker(),
    maxResultChars: 20_000,
    workspace: (call) =>
      openWorkspace({
        ...files,
        call,
        journal: agent.journal,
        run: agent.run,
        permission: () => agent.permission,
        onAlways: () => (agent.permission = 'auto'),
        async ask(question, _, previews) {
          agent.asked.push({ question, previews });
          return agent.answer();
        },
      }),
  };
  const agent = {
    kit,
    files,
    storage,
    journal: new Journal(storage, quotaBytes),
    run: 'run-1',
    permission: 'auto' as ReturnType<WorkspaceOptions['permission']>,
    answer: (): Answer => ({ allow: true }),
    asked: [] as { question: Question; previews?: Preview[] }[],
    edit: (path: string, old_text: string, new_text: string, replace_all?: boolean) =>
      editFileTool(kit).run({ path, old_text, new_text, replace_all }, toolContext()),
    write: (path: string, content: string) =>
      writeFileTool(kit).run({ path, content }, toolContext()),
    async see(path: string) {
      const place = await files.reader.resolve(path);
      kit.readings.saw(place, (await files.reader.read(place))!.text);
      kit.readings.deliver();
    },
    /** Both open the journal anew, as after a restart. */
    undo: (run = 'run-1') => reverse('undo', run, new Journal(storage), files),
    redo: (run = 'run-1') => reverse('redo', run, new Journal(storage), files),
    remove: () => rmSync(storage, { recursive: true, force: true }),
  };
  return agent;
}

/** Call inside `describe`. Gives a maker of scratch projects that are removed after each test. */
export function useProjects() {
  const removals: (() => void)[] = [];
  afterEach(() => removals.splice(0).forEach((remove) => remove()));
  return (
    content: Parameters<typeof scratchWorkspace>[0] = {},
    options: Parameters<typeof scratchWorkspace>[1] & { quotaBytes?: number } = {},
  ) => {
    const scratch = scratchWorkspace(content, options);
    const { path, put, editor, reader } = scratch;
    const agent = agentOver({ reader, editor }, options.quotaBytes);
    removals.push(scratch.remove, agent.remove);
    const bytes = (name: string) => readFileSync(path(name));
    const text = (name: string) => bytes(name).toString();
    return Object.assign(agent, { path, put, editor, bytes, text });
  };
}

export function outcomes(reports: { outcome: string }[]): string[] {
  return reports.map(({ outcome }) => outcome);
}

export function hex(digits: string, text = ''): Buffer {
  return Buffer.concat([Buffer.from(digits.replaceAll(' ', ''), 'hex'), Buffer.from(text)]);
}
