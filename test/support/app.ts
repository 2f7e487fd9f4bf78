import { existsSync, readFileSync } from 'node:fs';
import { createApp } from '../../src/app/app';
import { send } from '../../src/app/messages/send';
import type { Project } from '../../src/app/project';
import type { Conversation } from '../../src/conversation/conversation';
import { scratchWorkspace } from './fake-editor';
import { createTestHost } from './host';
import { startModelServer, type ScriptedReply } from './model-server';

export type Call = [name: string, input: object];

export const reading = (path: string, more = {}): Call => ['read_file', { path, ...more }];
export const editing = (path: string, old_text: string, new_text: string): Call => [
  'edit_file',
  { path, old_text, new_text },
];
export const writing = (path: string, content: string): Call => ['write_file', { path, content }];
export const running = (command: string, more = {}): Call => ['run_command', { command, ...more }];

/** The whole app over a strict model server, whose model makes the calls that a prompt lists. */
export async function startApp(settings: Record<string, unknown> = {}) {
  const server = await startModelServer();
  const scripts = new Map<string, Call[]>();
  server.respond(({ messages }) => {
    const asked = messages.flatMap(({ text }) => text.match(/Task \d+\./g) ?? []).at(-1);
    const [name, input] = scripts.get(asked!)?.shift() ?? [];
    return name ? { calls: [{ name, input }] } : { text: 'Done.' };
  });
  const profiles = [server.profile('anthropic')];
  const host = createTestHost({ profiles, edits: 'auto', sandbox: 'off', ...settings });
  const app = createApp(host);
  const cleanups: (() => unknown)[] = [];

  /** A project over a new folder. With `withEditor`, `editor.buffers` holds its unsaved files. */
  function open(files: Record<string, string> = {}, { withEditor = false } = {}) {
    const scratch = scratchWorkspace(files);
    const { folder, path, put, editor } = scratch;
    const openProject = () => {
      const roots = [{ name: 'project', path: folder }];
      const wasTerminalBusy = () => opened.isTerminalBusy;
      const project = app.open({
        roots,
        isTrusted: true,
        wasTerminalBusy,
        ...(withEditor && { editor }),
      });
      cleanups.unshift(() => project.dispose());
      return project;
    };
    cleanups.push(scratch.remove);
    const opened = {
      project: openProject(),
      isTerminalBusy: false,
      folder,
      path,
      put,
      editor,
      /** Undefined if there is no such file. */
      text: (name: string) =>
        existsSync(path(name)) ? readFileSync(path(name), 'utf8') : undefined,
      /** A conversation in which all that is asked is allowed. */
      start: (id?: string) => opened.project.start({ id, ask: async () => ({ allow: true }) }),
      /** Makes the calls, one a step. Gives the run's id. */
      run: (conversation: Conversation, ...calls: Call[]) =>
        run(opened.project, conversation, calls),
      /** Says `text`, to which the model gives `replies` and then "Done." Gives the last request. */
      async say(conversation: Conversation, text: string, ...replies: (ScriptedReply | Call)[]) {
        const toReply = ([name, input]: Call) => ({ calls: [{ name, input }] });
        server.script(...replies.map((reply) => (Array.isArray(reply) ? toReply(reply) : reply)));
        await (
          await send(opened.project, conversation, { text })
        ).ending;
        return server.requests.at(-1)!;
      },
      /** A second window on the same folder. */
      openProject,
      async restart() {
        await opened.project.dispose();
        opened.project = openProject();
      },
    };
    return opened;
  }

  async function run(project: Project, conversation: Conversation, calls: Call[]) {
    const text = `Task ${scripts.size + 1}.`;
    scripts.set(text, [...calls]);
    const { outcome, cause } = await (await send(project, conversation, { text })).ending;
    if (outcome !== 'done' && outcome !== 'stopped') throw cause ?? new Error(outcome);
    return conversation.log.entries.findLast((entry) => entry.type === 'run')!.id;
  }

  async function close() {
    for (const cleanup of cleanups.splice(0)) await cleanup();
    await server.close();
    host.remove();
  }
  return { app, host, server, open, run, close };
}
