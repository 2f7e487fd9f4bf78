import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { listGitDiffs, reviewGitDiff, type GitDiff } from '../../../app/messages/ready-made';
import type { Project } from '../../../app/project';
import type { ActiveConversation } from '../panel/active-conversation';
import type { View } from '../panel/view';
import { registerCommands } from './register';

export function registerGitReview(
  project: Project,
  active: ActiveConversation,
  view: View,
): vscode.Disposable {
  return registerCommands({
    async reviewGitChanges() {
      const diff = await choose(await listGitDiffs(project));
      if (!diff) return;
      active.switchTo((await reviewGitDiff(project, diff)).conversation);
      await view.reveal();
    },
  });
}

async function choose(diffs: GitDiff[]): Promise<GitDiff | undefined> {
  if (diffs.length > 1)
    return vscode.window.showQuickPick(diffs, { placeHolder: l10n.t('Choose what to review') });
  if (!diffs[0])
    void vscode.window.showInformationMessage(l10n.t('Git shows no changes to review.'));
  return diffs[0];
}
