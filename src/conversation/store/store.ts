import { hash, randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { cpSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as l10n from '@vscode/l10n';
import { isFromUser } from '../../memory/news';
import { Conversation, JOURNAL_FOLDER } from '../conversation';
import { LOG_FORMAT, type Entry } from '../log/entry';
import { isLocked } from '../log/lock';
import { Log } from '../log/log';
import { recover } from '../log/recovery';
import type { Services } from '../services';
import { createForkTitle } from '../title';
import { toDraft, type StoredDraft } from './draft';
import { History } from './history';
import { SavedFile } from './saved-file';

/** One key for a workspace, however its path is spelled where case does not count. */
export function getWorkspaceKey(path: string, platform = process.platform): string {
  const canonical = platform === 'win32' ? path.replaceAll('\\', '/').toLowerCase() : path;
  const bare = canonical.normalize().replace(/(?<=.)\/+$/, '');
  return hash('sha256', bare).slice(0, 16);
}

/** The conversations of one workspace, with their drafts. */
export class ConversationStore extends EventEmitter<{ opened: [Conversation] }> {
  readonly history: History;
  private readonly inUse = new Map<string, Conversation>();
  private readonly last: SavedFile<{ id: string }>;

  constructor(
    private readonly folder: string,
    private readonly services: Services,
  ) {
    super();
    this.history = new History(join(folder, 'conversations'));
    this.last = new SavedFile(join(folder, 'last.json'));
  }

  get running(): Conversation[] {
    return [...this.inUse.values()].filter(({ running }) => running);
  }

  /** Without an id, a new one. There is one object for each conversation in use. */
  open(id: string = randomUUID()): Conversation {
    const known = this.inUse.get(id);
    if (known) return known;
    const conversation = new Conversation(new Log(this.getFolder(id)), this.services);
    // One that was closed while a message was being prepared is in use again when it runs.
    conversation.on('change', () => conversation.running && this.inUse.set(id, conversation));
    this.inUse.set(id, conversation);
    this.emit('opened', conversation);
    return conversation;
  }

  openLast(): Conversation {
    return this.open(this.last.read()?.id);
  }

  markLast({ log }: Conversation): void {
    this.last.write({ id: log.id });
  }

  /** Frees the memory of those that are neither shown nor running. */
  closeAllBut(shown: Conversation): void {
    for (const [id, each] of this.inUse) if (each !== shown && !each.running) this.inUse.delete(id);
  }

  /** All conversations without a title share one draft, so that none is orphaned. */
  getDraftFile({ log, state }: Conversation): SavedFile<StoredDraft> {
    return new SavedFile(join(state.title ? log.folder : this.folder, 'draft.json'));
  }

  /** From a user's message, the fork ends before it and it becomes the draft. */
  fork({ log, state, journal }: Conversation, index = log.entries.length - 1): Conversation {
    const from = log.entries[index];
    const edited = from?.type === 'message' && isUsers(from) ? from.message : undefined;
    const next = log.entries.findIndex((entry, at) => at > index && startsStep(entry));
    const kept = log.entries.slice(0, edited ? index : next < 0 ? undefined : next);
    const copy = new Log(this.getFolder(randomUUID()));
    const release = copy.hold();
    try {
      copy.append({ type: 'header', format: LOG_FORMAT, forkOf: log.id });
      for (const entry of kept.some(isUsers) ? kept : []) {
        if (entry.type !== 'header' && entry.type !== 'queue') copy.append(entry);
      }
      recover(copy, 'stopped');
      if (state.title) copy.append({ type: 'title', title: createForkTitle(state.title) });
      copy.append({ type: 'choices', mode: state.mode, agent: state.agent });
      // The files are as the original left them, so review and undo must go on from there.
      if (journal.exists)
        cpSync(journal.folder, join(copy.folder, JOURNAL_FOLDER), { recursive: true });
    } finally {
      release();
    }
    const fork = this.open(copy.id);
    if (edited) this.getDraftFile(fork).write(toDraft(edited));
    return fork;
  }

  /** Takes its draft and its undo journal with it. */
  async remove(id: string): Promise<void> {
    await this.inUse.get(id)?.stop();
    const folder = this.getFolder(id);
    if (isLocked(folder))
      throw new Error(l10n.t('Another window is running this conversation. Stop it there first.'));
    this.inUse.delete(id);
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }

  private getFolder(id: string): string {
    if (/^[\w-]+$/.test(id)) return join(this.folder, 'conversations', id);
    throw new Error(l10n.t('No conversation has the id {0}.', id));
  }
}

function isUsers(entry: Entry): boolean {
  return entry.type === 'message' && !entry.thread && isFromUser(entry.message);
}

function startsStep(entry: Entry): boolean {
  const replies = entry.type === 'message' && !entry.thread && entry.message.role === 'assistant';
  return replies || isUsers(entry);
}
