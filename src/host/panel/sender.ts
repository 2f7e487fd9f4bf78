import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { getErrorMessage } from '../../kernel/events';
import type { Attachment, Draft } from '../../protocol';
import { readAttachments } from '../attachments/attachment-blocks';
import { attachPlace } from '../attachments/attachments';
import { openFiles } from '../editor/open-files';
import type { Review } from '../review/review';
import type { WindowServices } from '../window-services';
import type { ActiveConversation } from './active-conversation';
import type { View } from './view';

const MAX_MESSAGE_CHARS = 1_000_000;

/** Turns what the user wrote into a message of the active conversation. */
export class Sender {
  constructor(
    private readonly active: ActiveConversation,
    private readonly view: View,
    private readonly services: Pick<WindowServices, 'conversations' | 'models'>,
    private readonly review: Pick<Review, 'told'>,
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
    if (vision === false && attachments.some(({ kind }) => kind === 'image')) {
      const model = agent?.profile ?? models.active()?.model ?? '';
      throw new Error(l10n.t('{0} cannot see images. Choose a model that can.', model));
    }
    const blocks = await readAttachments(attachments, openFiles().reader, contextWindow);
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

  /** `/agent` chooses that agent, and `/skill` attaches that skill. False if nothing is left to send. */
  private async sendWithSlash({ text, attachments }: Draft): Promise<boolean> {
    const { current, project } = this.active;
    const [, name, rest = ''] = /^\/(\S+)\s*(.*)$/s.exec(text.trim()) ?? [];
    if (project.agents.some((agent) => agent.name === name)) {
      current.choose(current.state.mode, name);
      if (rest) await this.send(rest, attachments);
      return Boolean(rest);
    }
    const skill = project.skills.find((each) => each.name === name);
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
    ['undo', 'undoRun', l10n.t('Undo the latest run')],
    ['redo', 'redoRun', l10n.t('Redo the run that was undone')],
    ['model', 'selectModel', l10n.t('Select a model')],
    ['notes', 'editNotes', l10n.t('Edit what Loupe remembers')],
    ['export', 'exportChat', l10n.t('Save this conversation as Markdown')],
  ].map(([name = '', id, description = '']) => ({ name, command: `loupe.${id}`, description }));
}
