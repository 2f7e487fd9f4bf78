import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { messageOf } from '../../kernel/events';
import type { Block } from '../../kernel/message';
import type { Attachment, Draft } from '../../protocol';
import { fileAttachment } from '../attachments';
import { openReader } from '../open-reader';
import type { Chat } from './chat';
import { slashCommands } from './slash';

const MAX_MESSAGE_CHARS = 1_000_000;

/** The input forgets its text only once the message is in the log. */
export async function sendDraft(chat: Chat, draft: Draft): Promise<void> {
  const saved = chat.services.shelf.draftOf(chat.current);
  const command = slashCommands().find(({ name }) => `/${name}` === draft.text.trim())?.command;
  let unsent = draft.attachments;
  try {
    if (!command && (await sendWithSlash(chat, draft))) unsent = [];
  } catch (error) {
    return chat.view.post({ type: 'sent', error: messageOf(error) });
  }
  chat.view.post({ type: 'sent' });
  if (unsent.length) chat.view.post({ type: 'attach', attachments: unsent });
  saved.write({ text: '', attachments: unsent });
  if (command) await vscode.commands.executeCommand(command);
}

/** `/agent` chooses that agent, and `/skill` attaches that skill. False if nothing is left to send. */
async function sendWithSlash(chat: Chat, { text, attachments }: Draft): Promise<boolean> {
  const { current, project } = chat;
  const [, name, rest = ''] = /^\/(\S+)\s*(.*)$/s.exec(text.trim()) ?? [];
  if (project.agents.some((agent) => agent.name === name)) {
    current.choose(current.state.mode, name);
    if (rest) await send(chat, rest, attachments);
    return Boolean(rest);
  }
  const skill = project.skills.find((each) => each.name === name);
  const place = skill && (await openReader().reader.resolve(skill.path));
  await send(chat, text, place ? [...attachments, fileAttachment(place)] : attachments);
  return true;
}

export async function send(chat: Chat, text: string, attachments: Attachment[]): Promise<void> {
  const { current, services } = chat;
  const { contextWindow, vision } = services.models.abilities(chat.agent?.profile);
  if (vision === false && attachments.some(({ kind }) => kind === 'image')) {
    const model = chat.agent?.profile ?? services.models.active()?.model ?? '';
    throw new Error(l10n.t('{0} cannot see images. Choose a model that can.', model));
  }
  const { blocksFor } = await import('../attachment-blocks');
  const blocks: Block[] = await blocksFor(attachments, openReader().reader, contextWindow);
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
  await chat.review.told;
  if (current === chat.current) services.shelf.markLast(current);
  void current.send({ role: 'user', blocks });
}
