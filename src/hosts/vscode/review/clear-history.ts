import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Review } from '../../../app/review/review';

export async function clearUndoHistory(review: Review): Promise<void> {
  const question = l10n.t('Clear the undo history of this workspace?');
  const detail = l10n.t(
    "Loupe's copies of your files are deleted. No run can be undone or redone any more, and changes that wait for review count as kept. Your files and conversations stay as they are.",
  );
  const clear = l10n.t('Clear Undo History');
  const answer = await vscode.window.showWarningMessage(question, { modal: true, detail }, clear);
  if (answer !== clear) return;
  await review.changes.clear();
  review.dismiss();
  await review.refresh();
}
