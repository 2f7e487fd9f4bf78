import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as l10n from '@vscode/l10n';
import { noCustomizations } from '../agents/customizations';
import { loadCustomizations } from '../agents/load-customizations';
import { Changes } from '../changes/changes';
import { Journals } from '../changes/journals';
import type { Conversation } from '../conversation/conversation';
import { ForcedStop } from '../conversation/run/ending';
import type { Services, Settings } from '../conversation/services';
import { StorageFolders } from '../conversation/store/storage-folders';
import { ConversationStore } from '../conversation/store/store';
import type { Editor } from '../files/editor';
import { noLanguageServers, type LanguageService } from '../files/language-service';
import type { Root } from '../files/paths';
import { plainEditor } from '../files/plain-editor';
import { createReader } from '../files/reader';
import type { FileAccess } from '../files/types';
import { Git } from '../git/git';
import { getErrorMessage } from '../kernel/events';
import type { Tool } from '../kernel/tool';
import type { Strategy } from '../memory/compaction/strategy';
import { Notes } from '../memory/notes';
import type { Recall } from '../memory/recall/recall';
import type { ListSetting } from '../policy/decide';
import type { Connection } from '../providers/connection';
import type { UserAnswer } from '../tools/ask-user';
import type { Question } from '../tools/details';
import { Shell } from '../tools/shell/shell';
import { ProjectMcp } from './mcp';
import { chosenEmbedder, openRecall } from './recall';
import { Review } from './review/review';
import type { Shared } from './shared';

const TOLD_OF_SANDBOX = 'toldOfMissingSandbox';

/** `roots` and `isTrusted` are read at each use, so a host whose values change gives getters. */
export interface ProjectOptions {
  readonly roots: readonly Root[];
  /** Otherwise Loupe only reads, and takes no instructions, agents or servers from the folders. */
  readonly isTrusted: boolean;
  /** The path under which its history is kept. By default, that of the first root. */
  storedAs?: string;
  /** Unsaved text, encodings and what the user does. By default, only the disk. */
  editor?: Editor;
  language?: LanguageService;
  /** Whether the user has had a command running in a terminal since that time. */
  wasTerminalBusy?: (since: number) => boolean;
  mixesEncodings?: (path: string) => boolean;
}

interface Events {
  /** A question, a background job, a warning or the customizations have changed. */
  change: [];
  signInNeeded: [server: string];
}

/** A set of folders, with their conversations, changes and processes. Making it starts nothing. */
export class Project extends EventEmitter<Events> implements Services {
  /** The agents and skills on offer, as last read. */
  customizations = noCustomizations();
  readonly conversations: ConversationStore;
  readonly journals: Journals;
  readonly review: Review;
  readonly notes: Notes;
  readonly shell: Shell;
  readonly mcp: ProjectMcp;
  private readonly git: Git;
  private readonly index: Recall;

  constructor(
    readonly app: Shared,
    private readonly options: ProjectOptions,
  ) {
    super();
    const { host } = app;
    this.git = new Git(host.env, () => this.trusted());
    const listFolders = () => this.listFolders();
    const onChange = () => void this.emit('change');
    const storedAs = options.storedAs ?? listFolders()[0] ?? '';
    const storage = new StorageFolders(join(host.storage, 'workspaces'), storedAs, listFolders);
    const toNotes = (folder: string) => join(folder, 'notes.md');
    this.notes = new Notes(toNotes(storage.own), () =>
      storage.listRelated().slice(1).map(toNotes).filter(existsSync),
    );
    this.conversations = new ConversationStore(storage.own, this, storage);
    this.conversations.on('opened', ({ questions }) => questions.on('change', onChange));
    this.index = openRecall(join(storage.own, 'recall'), this.notes, this.conversations.history);
    this.journals = new Journals(join(host.storage, 'changes'), {
      listOldFolders: () => storage.listRelated().map((folder) => join(folder, 'conversations')),
    });
    const changes = new Changes(this.journals, () => this.files());
    this.review = new Review(changes, this.conversations, host);
    this.shell = this.createShell();
    this.mcp = new ProjectMcp(app, {
      listFolders,
      onChange,
      isTrusted: () => this.trusted(),
      environment: () => this.shell.environment(),
      onSignInNeeded: (name) => this.emit('signInNeeded', name),
    });
  }

  /** Opens a conversation: a new one, without an id. Without `ask`, its questions wait for an answer. */
  start({
    id,
    ask,
  }: { id?: string; ask?: (question: Question) => Promise<UserAnswer> } = {}): Conversation {
    const conversation = this.conversations.open(id);
    const { questions } = conversation;
    if (!ask) return conversation;
    questions.on('asked', (waiting) => {
      void ask(waiting.question)
        .catch((error): UserAnswer => ({ allow: false, reason: getErrorMessage(error) }))
        .then((answer) => questions.answer(waiting.id, answer));
    });
    return conversation;
  }

  /** Its draft and what `recall` knows of it go too. `onRemoved` runs as soon as its log is gone. */
  async remove(id: string, onRemoved?: () => void): Promise<void> {
    await this.conversations.remove(id);
    onRemoved?.();
    await this.index.forget(id);
  }

  async reloadCustomizations(): Promise<void> {
    if (!this.trusted()) return;
    try {
      this.customizations = await loadCustomizations(this.files().reader);
    } catch {
      // A run reports a setting that is not valid.
      this.customizations = noCustomizations();
    }
    this.emit('change');
  }

  /** For the folders and settings as they are now. It is cheap, so ask again for each run. */
  files(): FileAccess {
    const { roots, editor = plainEditor, language = noLanguageServers } = this.options;
    const reader = createReader({
      roots,
      editor,
      language,
      git: this.git,
      secretFiles: this.app.configuration.get('secretFiles'),
      mixesEncodings: this.options.mixesEncodings,
      ripgrep: () => this.app.findRipgrep(),
    });
    return { reader, editor };
  }

  settings(): Settings {
    return this.app.configuration.forRun(this.trusted());
  }

  allow(setting: ListSetting, items: string[]): Promise<void> {
    return this.app.configuration.add(setting, items);
  }

  trusted(): boolean {
    return this.options.isTrusted;
  }

  wasTerminalBusy(since: number): boolean {
    return this.options.wasTerminalBusy?.(since) ?? false;
  }

  activeProfile(): string | undefined {
    return this.app.models.active()?.name;
  }

  async connect(name?: string): Promise<Connection> {
    const { models, consent } = this.app;
    if (!name) return models.connect();
    await consent.checkProfile(models.profile(name), models.activeIfValid(), this.listFolders());
    return models.connect(name);
  }

  strategy(name: string): Strategy | undefined {
    return this.app.plugins.memory(name);
  }

  async outsideTools(readOnly: boolean, maxChars: number, signal: AbortSignal): Promise<Tool[]> {
    const registered = this.app.plugins.tools(maxChars);
    if (readOnly) return registered;
    return [...registered, ...(await this.mcp.tools(maxChars, signal, this.settings().tools))];
  }

  recall(query: string, maxChars: number, signal: AbortSignal): Promise<string> {
    const embedder = chosenEmbedder(this.app.models, this.app.configuration);
    return this.index.search(query, { embedder, signal, maxChars });
  }

  readonly traceHeaders = async (): Promise<Record<string, string>> => {
    const { headers, configuration } = this.app;
    return (await headers.resolve(configuration.get('otel.headers'))).headers;
  };

  /** Runs end in their logs, and no process outlives it. */
  async dispose(): Promise<void> {
    const reason = new ForcedStop(l10n.t('Stopped when the window closed or reloaded.'));
    const stopping = this.conversations.running.map((conversation) => conversation.stop(reason));
    await Promise.all([...stopping, this.shell.dispose(), this.mcp.dispose()]);
    await this.review.dispose();
  }

  private listFolders(): string[] {
    return this.options.roots.map(({ path }) => path);
  }

  private createShell(): Shell {
    const { host, models, configuration } = this.app;
    return new Shell({
      // Just after an editor starts, this is not yet the shell that the user set.
      get program() {
        return host.terminal?.getShell() ?? host.env.SHELL ?? '';
      },
      env: host.env,
      terminalVariables: () => host.terminal?.getVariables() ?? {},
      roots: () => this.listFolders(),
      secretFiles: () => configuration.get('secretFiles'),
      keyVariables: () => models.keyVariables(),
      onJobsChange: () => this.emit('change'),
      onNoSandbox(advice) {
        if (host.state.get(TOLD_OF_SANDBOX) === advice) return;
        void host.state.update(TOLD_OF_SANDBOX, advice);
        host.notify('info', advice);
      },
    });
  }
}
