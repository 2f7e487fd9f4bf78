import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { messageOf } from '../../kernel/events';
import type { Block } from '../../kernel/message';
import type { Attachment, Draft } from '../../protocol';
import { fileAttachment } from '../attachments';
import type { Chat } from './chat';
import { slashCommands } from './slash';

const MAX_MESSAGE_CHARS = 1_000_000;
const EMPTY: Draft = { text: '', attachments: [] };

/** The input forgets its text only once the message is in the log. */
export async function sendDraft(chat: Chat, draft: Draft): Promise<void> {
  const [, name, rest = ''] = /^\/(\S+)\s*(.*)$/s.exec(draft.text.trim()) ?? [];
  const command = !rest && slashCommands().find((each) => each.name === name)?.command;
  const { current } = chat;
  const saved = chat.services.shelf.draftOf(current);
  try {
    const agent = chat.project.agents.find((each) => each.name === name);
    const skill = chat.project.skills.find((each) => each.name === name);
    if (agent) current.choose(current.state.mode, agent.name);
    if (!command && (!agent || rest || draft.attachments.length)) {
      const place = skill && !agent && (await chat.services.files().reader.resolve(skill.path));
      const attachments = [...draft.attachments, ...(place ? [fileAttachment(place)] : [])];
      await send(chat, agent ? rest : draft.text, attachments);
    }
  } catch (error) {
    return chat.view.post({ type: 'sent', error: messageOf(error) });
  }
  chat.view.post({ type: 'sent' });
  saved.write(EMPTY);
  if (command) await vscode.commands.executeCommand(command);
}

export async function send(chat: Chat, text: string, attachments: Attachment[]): Promise<void> {
  const { current, services } = chat;
  const profile = services.models.active();
  if (profile?.vision === false && attachments.some(({ kind }) => kind === 'image')) {
    throw new Error(
      l10n.t('{0} cannot see images. Remove them, or select another model.', profile.model),
    );
  }
  const { blocksFor } = await import('../attachment-blocks');
  const blocks: Block[] = await blocksFor(attachments, services.files().reader, profile);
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
  if (current === chat.current) services.shelf.markLast(current);
  void current.send({ role: 'user', blocks });
}
