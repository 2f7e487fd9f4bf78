import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { existsSync, rmSync, statSync, utimesSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as l10n from '@vscode/l10n';
import { isLocked } from '../../common/lock';
import { isFromUser } from '../../memory/news';
import type { Grants } from '../../policy/decide';
import { Conversation } from '../conversation';
import { listRunIds, LOG_FORMAT, type Entry, type Forked } from '../log/entry';
import { Log } from '../log/log';
import { LOG_FILE } from '../log/log-format';
import { recover } from '../log/recovery';
import type { Waiting } from '../questions';
import type { Services } from '../services';
import { createForkTitle, toTitle } from '../title';
import { toDraft, type StoredDraft } from './draft';
import { History, type HistoryItem } from './history';
import { RememberedFile, SavedFile } from './saved-file';
import type { StorageFolders } from './storage-folders';

/** The conversations of one workspace, with their drafts. */
export class ConversationStore extends EventEmitter<{ opened: [Conversation] }> {
  readonly history: History;
  /** All conversations that have not begun share one draft, so that none is orphaned. */
  private readonly untitledDraft: SavedFile<StoredDraft>;
  private readonly inUse = new Map<string, Conversation>();
  /** They outlast the object of a conversation that is closed and opened again. */
  private readonly grants = new Map<string, Grants>();

  /** Without `storageFolders`, it knows of no other storage. */
  constructor(
    private readonly folder: string,
    private readonly services: Services,
    private readonly storageFolders?: StorageFolders,
  ) {
    super();
    this.untitledDraft = new RememberedFile(join(folder, 'draft.json'));
    this.history = new History(() => this.listRelated());
  }

  get running(): Conversation[] {
    return [...this.inUse.values()].filter(({ running }) => running);
  }

  /** The questions of all conversations, the oldest first. */
  get waiting(): Waiting[] {
    const all = this.running.flatMap(({ questions }) => questions.waiting);
    return all.sort((a, b) => a.askedAt - b.askedAt);
  }

  /** Without an id, a new one. There is one object for each conversation in use. */
  open(id: string = randomUUID()): Conversation {
    const known = this.inUse.get(id);
    if (known) return known;
    const grants = this.grants.get(id) ?? { edits: false, sandboxed: false };
    this.grants.set(id, grants);
    const conversation = new Conversation(new Log(this.getFolder(id)), this.services, grants);
    // One that was closed while a message was being prepared is in use again when it runs.
    conversation.on('change', () => conversation.running && this.inUse.set(id, conversation));
    conversation.on('job', (...report) => this.open(id).logJob(...report));
    this.inUse.set(id, conversation);
    this.emit('opened', conversation);
    return conversation;
  }

  /** One without a message opens as a new one, since another window may be about to send in it. */
  openLast(): Conversation {
    const ids = this.listRelated().map((storage) => getLastFile(storage).read()?.id);
    const last = this.open(ids.find(Boolean));
    const { hasBegun, mode, agent } = last.state;
    if (hasBegun) return last;
    const fresh = this.open();
    if (mode !== 'agent' || agent) fresh.choose(mode, agent);
    return fresh;
  }

  markLast({ log }: Conversation): void {
    getLastFile(this.folder).write({ id: log.id });
    this.storageFolders?.record();
  }

  /** With `elsewhere`, the conversations of other workspaces, as of a folder that has been moved. */
  async find(query: string, signal: AbortSignal, elsewhere = false): Promise<HistoryItem[]> {
    if (!elsewhere) {
      const items = await this.history.find(query, signal);
      return items.filter(({ id }) => !this.inUse.get(id)?.state.isProvisional);
    }
    const items: HistoryItem[] = [];
    for (const { storage, paths } of this.storageFolders?.listUnrelated() ?? []) {
      const found = await new History(() => [storage]).find(query, signal);
      items.push(...found.map((item) => ({ ...item, folder: paths.join(', ') })));
    }
    return items.sort((a, b) => b.updatedAt - a.updatedAt);
  }

  /** It keeps its place in History, which goes by the time of the log. */
  rename(id: string, title: string): void {
    const { log } = this.open(id);
    const file = join(log.folder, LOG_FILE);
    const { atime, mtime } = statSync(file);
    log.append({ type: 'title', ...toTitle(title) });
    utimesSync(file, atime, mtime);
  }

  /** Frees the memory of those that are neither shown nor running. */
  closeAllBut(shown: Conversation): void {
    for (const [id, each] of this.inUse) {
      if (each === shown || each.running) continue;
      this.inUse.delete(id);
      if (each.state.isProvisional) this.abandon(each);
    }
  }

  getDraftFile({ log, state }: Conversation): SavedFile<StoredDraft> {
    return state.hasBegun ? new SavedFile(join(log.folder, 'draft.json')) : this.untitledDraft;
  }

  /** From a user's message, the fork ends before it and it becomes the draft. */
  fork(
    { log, state }: Conversation,
    index = log.entries.length - 1,
    wentBack?: Forked['wentBack'],
  ): Conversation {
    const from = log.entries[index];
    const edited = from?.type === 'message' && isUsers(from) ? from.message : undefined;
    const next = log.entries.findIndex((entry, at) => at > index && startsStep(entry));
    const kept = log.entries.slice(0, edited ? index : next < 0 ? undefined : next);
    const copy = new Log(this.getFolder(randomUUID()));
    const release = copy.lock();
    try {
      copy.append({ type: 'header', format: LOG_FORMAT, forkOf: log.id });
      for (const entry of kept.some(isUsers) ? kept : []) {
        if (!['header', 'queue', 'forked', 'provisional'].includes(entry.type)) copy.append(entry);
      }
      recover(copy, 'stopped');
      const title = log.entries.findLast((entry) => entry.type === 'title') ?? state;
      if (state.hasBegun) copy.append({ type: 'title', ...createForkTitle(title) });
      copy.append({ type: 'choices', mode: state.mode, agent: state.agent });
      const leftOut = [...state.leftOut, ...listRunIds(log.entries.slice(kept.length))];
      copy.append({ type: 'forked', leftOut, wentBack });
      if (edited) copy.append({ type: 'provisional' });
    } finally {
      release();
    }
    const fork = this.open(copy.id);
    if (edited) this.getDraftFile(fork).write(toDraft(edited));
    return fork;
  }

  /** Takes its draft with it. Its changes stay under review. */
  async remove(id: string): Promise<void> {
    await this.inUse.get(id)?.stop();
    const folder = this.getFolder(id);
    if (isLocked(folder))
      throw new Error(l10n.t('Another window is running this conversation. Stop it there first.'));
    this.inUse.delete(id);
    this.grants.delete(id);
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }

  /** What the user rewrote goes to the original's input. If that is taken, the fork stays. */
  private abandon(fork: Conversation): void {
    const { log } = fork;
    log.catchUp();
    if (!fork.state.isProvisional || log.elsewhere) return;
    const draft = this.getDraftFile(fork).read();
    if (draft?.revision && draft.text.trim()) {
      const original = this.getDraftFile(this.open(fork.state.forkOf));
      const { text = '', attachments = [] } = original.read() ?? {};
      if (text || attachments.length > 0) return;
      original.write(draft);
    }
    rmSync(log.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  private listRelated(): string[] {
    return this.storageFolders?.listRelated() ?? [this.folder];
  }

  /** A conversation stays where it was first stored. */
  private getFolder(id: string): string {
    if (!/^[\w-]+$/.test(id)) throw new Error(l10n.t('No conversation has the id {0}.', id));
    const locate = (storage: string) => join(storage, 'conversations', id);
    const holds = (storage: string) => existsSync(locate(storage));
    if (holds(this.folder)) return locate(this.folder);
    const related = this.listRelated().find(holds);
    const other = related
      ? undefined
      : this.storageFolders?.listUnrelated().find(({ storage }) => holds(storage));
    if (other) this.storageFolders?.adoptIfOrphaned(other.storage);
    return locate(related ?? other?.storage ?? this.folder);
  }
}

function getLastFile(storage: string): SavedFile<{ id: string }> {
  return new SavedFile(join(storage, 'last.json'));
}

function isUsers(entry: Entry): boolean {
  return entry.type === 'message' && !entry.thread && isFromUser(entry.message);
}

function startsStep(entry: Entry): boolean {
  const replies = entry.type === 'message' && !entry.thread && entry.message.role === 'assistant';
  return replies || isUsers(entry);
}
