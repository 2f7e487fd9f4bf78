import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { clip } from '../../common/clip';
import { MAX_TITLE_CHARS } from '../../conversation/title';
import type { FromPanel } from '../../protocol';
import { attachmentFor } from '../attachments';
import { exportChat, saveMarkdown } from '../export';
import { openReader } from '../open-reader';
import type { Chat } from './chat';
import { sendDraft } from './sending';

type CommandName = Extract<FromPanel, { type: 'command' }>['name'];

/** The only commands that the page can run. A run that one of them cures goes on by itself. */
const COMMANDS: Record<CommandName, { resumes?: true }> = {
  selectModel: { resumes: true },
  setKey: { resumes: true },
  checkConnection: {},
  openSettings: {},
  newChat: {},
  analyzeFolder: {},
  compact: {},
  editNotes: {},
};

let searching: { query: string; controller: AbortController } | undefined;

export async function handleMessage(
  chat: Chat,
  message: Exclude<FromPanel, { type: 'ready' | 'draft' }>,
): Promise<unknown> {
  const { current, services, view, review } = chat;
  const { shelf, questions, models } = services;
  const reader = () => openReader().reader;
  switch (message.type) {
    case 'latest':
      return chat.showLatest();
    case 'earlier':
      return view.post({ type: 'earlier', ...chat.pageBefore(message.before) });
    case 'later':
      return view.post({ type: 'later', ...chat.pageFrom(message.after + 1) });
    case 'send':
      return sendDraft(chat, message.draft);
    case 'stop':
      return current.stop();
    case 'resume':
      return current.resume();
    case 'answer':
      return questions.answer(message.id, message.answer);
    case 'previewEdit': {
      const previews = questions.waiting.find(({ id }) => id === message.id)?.previews;
      const preview = previews?.find(({ path }) => path === message.path);
      return preview && review.preview(preview);
    }
    case 'editQueued':
      return current.editQueued(message.id, message.text);
    case 'fork':
      return chat.fork(message.index);
    case 'choose':
      return current.choose(message.mode, message.agent);
    case 'chooseProfile':
      return models.choose(message.name);
    case 'chooseEffort':
      return models.setEffort(message.effort, chat.agent?.profile);
    case 'command':
      return runCommand(chat, message.name);
    case 'inspect':
      return vscode.commands.executeCommand('loupe.inspectRequest', message.index);
    case 'findMentions': {
      const items = await (await import('./mentions')).findMentions(message.query, reader());
      return view.post({ type: 'mentions', query: message.query, items });
    }
    case 'drop': {
      const dropped = message.uris.map((uri) => attachmentFor(vscode.Uri.parse(uri), reader()));
      return view.post({ type: 'attach', attachments: await Promise.all(dropped) });
    }
    case 'checkCitations': {
      const { checkCitations } = await import('./citations');
      const exists = await checkCitations(message.citations, reader());
      return view.post({ type: 'citations', exists });
    }
    case 'open':
      return (await import('./citations')).openCitation(message.citation, reader());
    case 'copy':
      return vscode.env.clipboard.writeText(message.text);
    case 'insert':
      return insert(message.text);
    case 'saveMarkdown':
      return saveMarkdown(current.state.title, message.text);
    case 'review':
      if (!['open', 'keep', 'reject'].includes(message.action)) return;
      return review[message.action](message.path);
    case 'undo':
    case 'redo':
      return review[message.type](message.run);
    case 'stopJob':
      return services.shell.stop(message.id);
    case 'searchHistory':
      return searchHistory(chat, message.query);
    case 'openChat':
      return chat.switchTo(shelf.open(message.id));
    case 'exportChat':
      return exportChat(shelf.open(message.id));
    case 'renameChat': {
      const title = clip(message.title.replace(/\s+/g, ' ').trim(), MAX_TITLE_CHARS);
      return changeHistory(chat, () => {
        if (title) shelf.open(message.id).log.append({ type: 'title', title });
      });
    }
    case 'deleteChat':
      return changeHistory(chat, () => deleteChat(chat, message.id));
  }
}

async function deleteChat(chat: Chat, id: string): Promise<void> {
  const { services, view } = chat;
  if (id === chat.current.log.id) {
    // The end of a run has the review read the journal, which must not vanish under it.
    await chat.current.stop();
    await chat.review.refresh();
  }
  await services.shelf.remove(id);
  // First, since a write to a deleted conversation would bring its folder back.
  if (id === chat.current.log.id) {
    chat.switchTo(services.shelf.open());
    view.post({ type: 'openHistory' });
  }
  await services.forget(id);
}

async function runCommand({ current }: Chat, name: CommandName): Promise<void> {
  if (!Object.hasOwn(COMMANDS, name)) return;
  const [only, other] = vscode.workspace.workspaceFolders ?? [];
  const folder = name === 'analyzeFolder' && !other ? only?.uri : undefined;
  const failure = current.log.entries.findLast((entry) => entry.type === 'end');
  const profile = failure?.fix === name ? failure.fixFor : undefined;
  const done = await vscode.commands.executeCommand(`loupe.${name}`, folder ?? profile);
  const last = current.log.entries.at(-1);
  if (done === true && COMMANDS[name].resumes && last?.type === 'end' && last.fix) {
    await current.resume();
  }
}

/** The page shows a change at once, so it must learn the truth also when the change fails. */
async function changeHistory(chat: Chat, change: () => unknown): Promise<void> {
  try {
    await change();
  } finally {
    await searchHistory(chat, searching?.query ?? '');
  }
}

async function searchHistory({ services, view }: Chat, query: string): Promise<void> {
  searching?.controller.abort();
  searching = { query, controller: new AbortController() };
  const { signal } = searching.controller;
  try {
    view.post({ type: 'history', query, items: await services.shelf.history.find(query, signal) });
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

async function insert(text: string): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!(await editor?.edit((edit) => edit.replace(editor.selection, text)))) {
    throw new Error(l10n.t('Put the cursor in a file that can be edited, then insert again.'));
  }
}
