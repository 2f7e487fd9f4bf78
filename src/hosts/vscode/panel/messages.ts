import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Project } from '../../../app/project';
import { implementPlan } from '../../../app/messages/send';
import { clip } from '../../../common/clip';
import type { Conversation } from '../../../conversation/conversation';
import { MAX_TITLE_CHARS } from '../../../conversation/title';
import type { FromPanel } from '../../../protocol';
import { attachUri } from '../attachments/attachments';
import { findMentions } from '../attachments/mentions';
import type { Citations } from '../citations/citations';
import { exportChat, saveMarkdown } from '../commands/export';
import type { EditorReview } from '../review/editor-review';
import type { ActiveConversation } from './active-conversation';
import type { Presenter } from './presenter';
import { sendDraft, type Workbench } from './sender';
import type { View } from './view';

type CommandName = Extract<FromPanel, { type: 'command' }>['name'];

/** The only commands that the page can run. A run that one of them cures goes on by itself. */
const COMMANDS: Record<CommandName, { resumes?: true; takesFolder?: true }> = {
  selectModel: { resumes: true },
  setKey: { resumes: true },
  checkConnection: {},
  openSettings: {},
  newChat: {},
  analyzeFolder: { takesFolder: true },
  showMap: { takesFolder: true },
  compact: {},
  editNotes: {},
};

type Search = { query: string; elsewhere?: boolean };

let searching: (Search & { controller: AbortController }) | undefined;

/** The parts that the page's messages reach. */
export interface Panel {
  active: ActiveConversation;
  view: View;
  presenter: Presenter;
  review: EditorReview;
  citations: Citations;
  workbench: Workbench;
  project: Project;
}

export async function handleMessage(panel: Panel, message: FromPanel): Promise<unknown> {
  const { active, view, presenter, review, project, workbench } = panel;
  const { conversations } = project;
  const { models } = project.app;
  const { current } = active;
  const reader = () => project.files().reader;
  switch (message.type) {
    case 'ready':
      return presenter.showAll();
    case 'draft':
      conversations.getDraftFile(current).write(message.draft);
      return view.post({ type: 'draftSaved', revision: message.draft.revision });
    case 'latest':
      return presenter.showLatest();
    case 'earlier':
      return presenter.showBefore(message.before);
    case 'later':
      return presenter.showFrom(message.after + 1);
    case 'send':
      return sendDraft(panel, current, message.draft);
    case 'stop':
      return current.stop();
    case 'retrySilent':
      return current.silentRequests.forEach((request) => request.abort());
    case 'resume':
      return current.resume();
    case 'answer':
      // The question may be another conversation's.
      return conversations.running.forEach((it) => it.questions.answer(message.id, message.answer));
    case 'previewEdit': {
      const previews = conversations.waiting.find(({ id }) => id === message.id)?.previews;
      const preview = previews?.find(({ path }) => path === message.path);
      return preview && review.diffs.showPreview(preview);
    }
    case 'editQueued':
      return current.editQueued(message.id, message.text);
    case 'holdQueued':
      return current.holdQueued(message.id);
    case 'editPlan':
      return current.state.plan && current.log.append({ type: 'plan', text: message.text });
    case 'implement':
      return implementPlan(project, current);
    case 'removeEditorContext':
      return workbench.editor.remove(message.id);
    case 'attachTerminal':
      return view.attach([await workbench.terminals.attachOffer()]);
    case 'dismissTerminal':
      return workbench.terminals.dismiss();
    case 'fork':
      return active.switchTo(conversations.fork(current, message.index));
    case 'choose':
      return current.choose(message.mode, message.agent);
    case 'chooseProfile':
      return models.choose(message.name);
    case 'chooseEffort':
      return models.setEffort(message.effort, active.agent?.profile);
    case 'command':
      return runCommand(current, message.name);
    case 'inspect':
      return vscode.commands.executeCommand('loupe.inspectRequest', message.index);
    case 'findMentions': {
      const items = await findMentions(message.query, reader());
      return view.post({ type: 'mentions', query: message.query, items });
    }
    case 'drop': {
      const dropped = message.uris.map((uri) => attachUri(vscode.Uri.parse(uri), reader()));
      return view.post({ type: 'attach', attachments: await Promise.all(dropped) });
    }
    case 'checkCitations':
    case 'previewCitation':
    case 'open':
      return panel.citations.handle(message);
    case 'showMap': {
      const { path } = await reader().resolve(message.folder);
      return vscode.commands.executeCommand('loupe.showMap', vscode.Uri.file(path));
    }
    case 'copy':
      return vscode.env.clipboard.writeText(message.text);
    case 'insert':
      return insert(message.text);
    case 'saveMarkdown':
      return saveMarkdown(current.state.title, message.text);
    case 'review':
    case 'undo':
    case 'redo':
    case 'agree':
    case 'goBack':
    case 'undoLeftOut':
    case 'redoLeftOut':
      return review.handle(message);
    case 'stopJob':
      return project.shell.stop(message.id);
    case 'searchHistory':
      return searchHistory(panel, message);
    case 'openChat':
      return active.open(message.id);
    case 'exportChat':
      return exportChat(conversations.open(message.id));
    case 'renameChat': {
      const title = clip(message.title.replace(/\s+/g, ' ').trim(), MAX_TITLE_CHARS);
      return changeHistory(panel, () => {
        if (title) conversations.rename(message.id, title);
      });
    }
    case 'deleteChat':
      return changeHistory(panel, () => deleteChat(panel, message.id));
  }
}

function deleteChat({ active, project, view }: Panel, id: string): Promise<void> {
  // At once, since a write to a deleted conversation would bring its folder back.
  return project.remove(id, () => {
    if (id !== active.current.log.id) return;
    active.open();
    view.post({ type: 'openHistory' });
  });
}

async function runCommand(current: Conversation, name: CommandName): Promise<void> {
  if (!Object.hasOwn(COMMANDS, name)) return;
  const [only, other] = vscode.workspace.workspaceFolders ?? [];
  const folder = COMMANDS[name].takesFolder && !other ? only?.uri : undefined;
  const failure = current.log.entries.findLast((entry) => entry.type === 'end');
  const profile = failure?.fix === name ? failure.fixFor : undefined;
  const done = await vscode.commands.executeCommand(`loupe.${name}`, folder ?? profile);
  const last = current.log.entries.at(-1);
  if (done === true && COMMANDS[name].resumes && last?.type === 'end' && last.fix) {
    await current.resume();
  }
}

/** The page shows a change at once, so it must learn the truth also when the change fails. */
async function changeHistory(panel: Panel, change: () => unknown): Promise<void> {
  try {
    await change();
  } finally {
    await searchHistory(panel, searching ?? { query: '' });
  }
}

async function searchHistory(
  { project, view }: Panel,
  { query, elsewhere }: Search,
): Promise<void> {
  const { conversations, review } = project;
  searching?.controller.abort();
  searching = { query, elsewhere, controller: new AbortController() };
  const { signal } = searching.controller;
  try {
    const [found] = await Promise.all([
      conversations.find(query, signal, elsewhere),
      review.refresh(),
    ]);
    const items = found.map((item) => ({ ...item, unreviewed: review.unreviewed.has(item.id) }));
    view.post({ type: 'history', query, items });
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
