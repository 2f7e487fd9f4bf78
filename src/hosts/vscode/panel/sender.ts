import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { hasEditTool } from '../../../agents/agent';
import { ReadTracker } from '../../../files/read-tracker';
import { getErrorMessage } from '../../../kernel/events';
import type { Attachment, Draft } from '../../../protocol';
import { getMaxResultChars } from '../../../tools/context';
import { attachPlace } from '../attachments/attachments';
import type { EditorContext } from '../attachments/editor-context';
import { findTypedMentions } from '../attachments/mentions';
import { readAttachments } from '../attachments/read-attachments';
import type { Terminals } from '../attachments/terminals';
import { openFiles } from '../editor/open-files';
import type { Review } from '../review/review';
import type { WindowServices } from '../window-services';
import type { ActiveConversation } from './active-conversation';
import type { View } from './view';

const MAX_MESSAGE_CHARS = 1_000_000;

/** What the user sees beside the panel. */
export interface Surroundings {
  editor: EditorContext;
  terminals: Terminals;
}

/** Turns what the user wrote into a message of the active conversation. */
export class Sender {
  constructor(
    private readonly active: ActiveConversation,
    private readonly view: View,
    private readonly services: Pick<WindowServices, 'conversations' | 'models' | 'shell'>,
    private readonly review: Pick<Review, 'told'>,
    private readonly surroundings: Surroundings,
  ) {}

  /** The input forgets its text only once the message is in the log. */
  async sendDraft(draft: Draft): Promise<void> {
    const { current } = this.active;
    const { conversations } = this.services;
    const file = conversations.getDraftFile(current);
    const command = slashCommands().find(({ name }) => `/${name}` === draft.text.trim())?.command;
    let unsent = draft.attachments;
    try {
      if (!command && (await this.sendWithSlash(draft))) unsent = [];
    } catch (error) {
      return this.view.post({ type: 'sent', error: getErrorMessage(error) });
    }
    this.view.post({ type: 'sent' });
    if (unsent.length) this.view.post({ type: 'attach', attachments: unsent });
    const emptied = { text: '', attachments: unsent, revision: file.read()?.revision };
    file.write(emptied);
    // A first message gives the conversation a draft file of its own.
    conversations.getDraftFile(current).write(emptied);
    if (command) await vscode.commands.executeCommand(command);
  }

  async send(text: string, attachments: Attachment[]): Promise<void> {
    const { current, agent } = this.active;
    const { conversations, models } = this.services;
    const { contextWindow, vision } = models.abilities(agent?.profile);
    const blocks = await readAttachments(attachments, {
      reader: openFiles().reader,
      // A queued message may yet be removed.
      readings: current.running ? new ReadTracker() : current.thread.readings,
      terminals: this.surroundings.terminals,
      shell: this.services.shell,
      maxResultChars: getMaxResultChars(contextWindow),
    });
    if (vision === false && blocks.some(({ type }) => type === 'image')) {
      const model = agent?.profile ?? models.active()?.model ?? '';
      throw new Error(l10n.t('{0} cannot see images. Choose a model that can.', model));
    }

    if (text.trim()) blocks.push({ type: 'text', text });
    if (!blocks.length) throw new Error(l10n.t('Type a message first.'));
    const size = blocks.reduce((sum, block) => sum + ('text' in block ? block.text.length : 0), 0);
    if (size > MAX_MESSAGE_CHARS) {
      throw new Error(
        l10n.t(
          'A message can hold {0} characters. Save the text in a file, and mention that.',
          MAX_MESSAGE_CHARS,
        ),
      );
    }
    // The message may be about what the user has just rejected or undone.
    await this.review.told;
    if (current === this.active.current) conversations.markLast(current);
    void current.send({ role: 'user', blocks });
  }

  /** Starts on the plan as it stands, which the user may have edited. */
  async implement(): Promise<void> {
    const { current } = this.active;
    const { plan, agent } = current.state;
    if (!plan || current.running) return;
    current.choose('agent', hasEditTool(this.active.agent) ? agent : undefined);
    const label = l10n.t('Plan');
    await this.send(l10n.t('Implement the plan.'), [
      { kind: 'paste', id: 'plan', label, text: `The plan, as the user approved it:\n${plan}` },
    ]);
  }

  /** The chips, the mentions that were typed in full, and what the editor shows. */
  private async gatherAttachments({ text, attachments }: Draft): Promise<Attachment[]> {
    const typed = await findTypedMentions(text, openFiles().reader);
    const isChip = (mention: Attachment) =>
      attachments.some(
        ({ id, kind }) => id === mention.id || (kind === 'terminal' && kind === mention.kind),
      );
    const all = [...attachments, ...typed.filter((mention) => !isChip(mention))];
    const context = await this.surroundings.editor.read(this.active.current, all);
    return context ? [{ kind: 'selection', ...context }, ...all] : all;
  }

  /** `/agent` chooses that agent, and `/skill` attaches that skill. False if nothing is left to send. */
  private async sendWithSlash(draft: Draft): Promise<boolean> {
    const { current, customizations } = this.active;
    const { text } = draft;
    const attachments = await this.gatherAttachments(draft);
    const [, name, rest = ''] = /^\/(\S+)\s*(.*)$/s.exec(text.trim()) ?? [];
    if (customizations.agents.some((agent) => agent.name === name)) {
      current.choose(current.state.mode, name);
      if (rest) await this.send(rest, attachments);
      return Boolean(rest);
    }
    const skill = customizations.skills.find((each) => each.name === name);
    const place = skill && (await openFiles().reader.resolve(skill.path));
    await this.send(text, place ? [...attachments, attachPlace(place)] : attachments);
    return true;
  }
}

export function slashCommands(): { name: string; command: string; description: string }[] {
  return [
    ['new', 'newChat', l10n.t('Start a new conversation')],
    ['analyze', 'analyzeFolder', l10n.t('Analyze a folder')],
    ['history', 'history', l10n.t('Search past conversations')],
    ['compact', 'compact', l10n.t('Free room in the context')],
    ['review', 'reviewChanges', l10n.t("Review the agent's changes")],
    ['git', 'reviewGitChanges', l10n.t('Review what git has not committed')],
    ['map', 'showMap', l10n.t('Show the map of a folder')],
    ['undo', 'undoRun', l10n.t('Undo the latest run')],
    ['redo', 'redoRun', l10n.t('Redo the run that was undone')],
    ['model', 'selectModel', l10n.t('Select a model')],
    ['notes', 'editNotes', l10n.t('Edit what Loupe remembers')],
    ['export', 'exportChat', l10n.t('Save this conversation as Markdown')],
  ].map(([name = '', id, description = '']) => ({ name, command: `loupe.${id}`, description }));
}
