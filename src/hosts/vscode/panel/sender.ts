import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { sendTyped, type Screen } from '../../../app/messages/send';
import type { Project } from '../../../app/project';
import type { Conversation } from '../../../conversation/conversation';
import { getErrorMessage } from '../../../kernel/events';
import type { Draft } from '../../../protocol';
import type { EditorContext } from '../attachments/editor-context';
import type { Terminals } from '../attachments/terminals';
import type { View } from './view';

/** What the user sees beside the panel. */
export interface Workbench {
  editor: EditorContext;
  terminals: Terminals;
}

/** Sends the input, which forgets its text only once the message is in the log. */
export async function sendDraft(
  { project, view, workbench }: { project: Project; view: View; workbench: Workbench },
  conversation: Conversation,
  draft: Draft,
): Promise<void> {
  const { conversations } = project;
  const file = conversations.getDraftFile(conversation);
  const command = slashCommands().find(({ name }) => `/${name}` === draft.text.trim())?.command;
  let unsent = draft.attachments;
  try {
    if (!command) {
      conversations.markLast(conversation);
      const screen = readScreen(workbench, conversation);
      if (await sendTyped(project, conversation, draft, screen)) unsent = [];
    }
  } catch (error) {
    return view.post({ type: 'sent', error: getErrorMessage(error) });
  }
  view.post({ type: 'sent' });
  if (unsent.length) view.post({ type: 'attach', attachments: unsent });
  const emptied = { text: '', attachments: unsent, revision: file.read()?.revision };
  file.write(emptied);
  // A first message gives the conversation a draft file of its own.
  conversations.getDraftFile(conversation).write(emptied);
  if (command) await vscode.commands.executeCommand(command);
}

function readScreen({ editor, terminals }: Workbench, conversation: Conversation): Screen {
  return {
    async describeEditor(attached) {
      const context = await editor.read(conversation, attached);
      return context && { kind: 'selection', topic: 'editor', ...context };
    },
    readTerminal: async () => (await terminals.attachLatest()).text,
  };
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
