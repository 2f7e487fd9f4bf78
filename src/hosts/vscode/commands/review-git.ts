import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Block } from '../../../kernel/message';
import { getMaxResultChars } from '../../../tools/context';
import { readChanges } from '../attachments/read-attachments';
import { openFiles } from '../editor/open-files';
import type { ActiveConversation } from '../panel/active-conversation';
import type { View } from '../panel/view';
import type { WindowServices } from '../window-services';
import { registerCommands } from './register';

export function registerGitReview(
  active: ActiveConversation,
  view: View,
  { conversations, models, shell }: Pick<WindowServices, 'conversations' | 'models' | 'shell'>,
): vscode.Disposable {
  return registerCommands({
    async reviewGitChanges() {
      const changes = await chooseChanges(
        shell,
        getMaxResultChars(models.abilities().contextWindow),
      );
      if (!changes) return;
      const { label, text } = changes;
      const request = l10n.t(
        'Review these changes. Read the code around them, then list the bugs, risks and missing tests, the worst first, each with its path:line. If you find none, say so.',
      );
      const blocks: Block[] = [
        { type: 'text', origin: 'attachment', label, text },
        { type: 'text', text: request },
      ];
      const conversation = conversations.open();
      conversation.choose('ask');
      conversation.log.append({ type: 'title', title: l10n.t('Review: {0}', label) });
      void conversation.send({ role: 'user', blocks });
      active.switchTo(conversation);
      await view.reveal();
    },
  });
}

/** It asks only where there are both uncommitted changes and commits of the branch's own. */
async function chooseChanges(shell: WindowServices['shell'], maxResultChars: number) {
  const sources = { reader: openFiles().reader, shell, maxResultChars };
  const uncommitted = await readChanges('uncommitted', sources);
  const branch = await readChanges('branch', sources);
  const choices = [
    { label: l10n.t('Uncommitted changes'), text: uncommitted.text },
    { label: l10n.t('This branch against {0}', branch.base ?? ''), text: branch.text },
  ].filter(({ text }) => text);
  if (choices.length > 1)
    return vscode.window.showQuickPick(choices, { placeHolder: l10n.t('Choose what to review') });
  if (!choices[0])
    void vscode.window.showInformationMessage(l10n.t('Git shows no changes to review.'));
  return choices[0];
}
