import * as l10n from '@vscode/l10n';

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
