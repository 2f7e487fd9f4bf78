import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Journals } from '../../src/changes/journals';
import type { Answer } from '../../src/common/question';
import type { Conversation } from '../../src/conversation/conversation';
import type { Services, Settings } from '../../src/conversation/services';
import { ConversationStore } from '../../src/conversation/store/store';
import type { FileAccess } from '../../src/files/types';
import type { Message } from '../../src/kernel/message';
import { Notes } from '../../src/memory/notes';
import { Recall } from '../../src/memory/recall/recall';
import { createConnection } from '../../src/providers/connection';
import type { Profile } from '../../src/providers/profile';
import type { Question } from '../../src/tools/details';
import { Shell } from '../../src/tools/shell/shell';
import { scratchWorkspace } from './fake-editor';
import { startModelServer, type ServerOptions } from './model-server';
import { retrying } from './retrying';

export const said = (text: string): Message => ({ role: 'user', blocks: [{ type: 'text', text }] });

/** Resolves at the next piece of a reply's text. */
export function streaming(conversation: Conversation): Promise<void> {
  return new Promise((resolve) => {
    conversation.on('update', (next) => 'live' in next && next.live.type === 'text' && resolve());
  });
}

/** A window without an editor: real storage, shell and providers. Its fields may be changed. */
export function openWindow(storage: string, files: FileAccess, profile: Profile) {
  const settings: Settings = {
    systemPrompt: '',
    maxSteps: 50,
    spendingCap: 5,
    edits: 'auto',
    commands: { allow: [], deny: [] },
    sandbox: 'read',
    allowedTools: [],
    allowedHosts: [],
    strategy: 'summary',
    otel: { endpoint: '', content: false },
  };
  const services: Services = {
    settings: () => settings,
    async allow(setting, items) {
      const { allowedTools, allowedHosts, commands } = settings;
      ({ allowedTools, 'web.allow': allowedHosts, 'commands.allow': commands.allow })[setting].push(
        ...items,
      );
    },
    trusted: () => true,
    activeProfile: () => window.profile.name,
    async connect(name) {
      const profile = name ? window.others.find((other) => other.name === name)! : window.profile;
      return createConnection(profile, (current) => retrying(current));
    },
    files: () => files,
    journals: new Journals(join(storage, 'changes'), {
      listOldFolders: () => [join(storage, 'conversations')],
    }),
    shell: new Shell({
      program: '/bin/sh',
      env: { PATH: process.env.PATH, HOME: storage },
      roots: () => files.reader.roots.map(({ path }) => path),
      secretFiles: () => ['.env'],
      keyVariables: () => [],
      onJobsChange() {},
    }),
    notes: new Notes(join(storage, 'notes.md')),
    recall: (query, maxChars, signal) => recall.search(query, { signal, maxChars }),
    outsideTools: async () => [],
    strategy: () => undefined,
  };
  const conversations = new ConversationStore(storage, services);
  conversations.on('opened', ({ questions }) =>
    questions.on('asked', ({ id, question }) => {
      const answer = window.answer(question);
      if (answer) questions.answer(id, answer);
    }),
  );
  const sources = () => conversations.history.sources();
  const recall = new Recall({ folder: join(storage, 'recall'), sources });
  const answer = (() => ({ allow: true })) as (question: Question) => Answer | undefined;
  const window = {
    settings,
    services,
    conversations,
    profile,
    others: [] as Profile[],
    answer,
  };
  return window;
}

export type Rig = Awaited<ReturnType<typeof startRig>>;

/** A window on a scratch workspace, with the strict server and a new conversation. */
export async function startRig(files: Record<string, string> = {}, options?: ServerOptions) {
  const server = await startModelServer(options);
  const scratch = scratchWorkspace(files);
  const storage = mkdtempSync(join(tmpdir(), 'loupe-storage-'));
  const window = openWindow(storage, scratch, server.profile('anthropic'));
  return Object.assign(window, {
    server,
    scratch,
    storage,
    conversation: window.conversations.open(),
    /** A second window on the same storage, as after a reload. */
    another: () => openWindow(storage, scratch, window.profile),
    async close() {
      await Promise.all(window.conversations.running.map((conversation) => conversation.stop()));
      await Promise.all([window.services.shell.dispose(), server.close()]);
      scratch.remove();
      rmSync(storage, { recursive: true, force: true });
    },
  });
}
