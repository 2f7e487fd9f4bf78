import { posix } from 'node:path';
import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Project } from '../../../app/project';
import { clip } from '../../../common/clip';
import type { Conversation } from '../../../conversation/conversation';
import { findLatest } from '../../../memory/news';
import type { Attachment, Offer } from '../../../protocol';
import {
  formatSpan,
  getSelectionId,
  listProblems,
  quoteSelection,
  toWholeLines,
} from './attachments';

const MAX_SELECTED_CHARS = 12_000;
const MAX_ERRORS = 10;
const MAX_ERROR_CHARS = 400;

type Context = Offer & { text: string };

/** The active file, its selections and its errors, which go with a message unless removed. */
export class EditorContext implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  /** The id of the chip that the user removed. */
  private removed?: string;
  private readonly resources = vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(() => this.changed.fire()),
    vscode.window.onDidChangeTextEditorSelection(() => this.changed.fire()),
    vscode.languages.onDidChangeDiagnostics(() => this.changed.fire()),
  );

  constructor(private readonly project: Project) {}

  /** Nothing if the model has this very text already, or `attached` holds the selection. */
  async read(
    conversation: Conversation,
    attached: Attachment[] = [],
  ): Promise<Context | undefined> {
    const context = await describeEditor(this.project, attached).catch(() => undefined);
    if (!context || context.id === this.removed) return undefined;
    const { context: sent, queue } = conversation.state;
    const messages = [...sent.messages, ...queue.map(({ message }) => message)];
    return findLatest(messages, 'editor') === context.text ? undefined : context;
  }

  /** It stays away until another file or selection is active. */
  remove(id: string): void {
    this.removed = id;
    this.changed.fire();
  }

  dispose(): void {
    this.resources.dispose();
  }
}

/** Throws for a file that is secret or outside the workspace. */
async function describeEditor(
  project: Project,
  attached: Attachment[],
): Promise<Context | undefined> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !project.app.configuration.get('context.editor')) return undefined;
  const { document } = editor;
  if (!['file', 'vscode-notebook-cell'].includes(document.uri.scheme)) return undefined;
  const selections = editor.selections
    .filter(({ isEmpty }) => !isEmpty)
    .sort((a, b) => a.start.compareTo(b.start));
  const ids = editor.selections.map((range) => getSelectionId(document, range));
  if (attached.some(({ id }) => ids.includes(id))) return undefined;
  const { shown: path } = await project
    .files()
    .reader.resolve(document.uri.fsPath, { exact: true });

  const lines = selections.map((range) => toWholeLines(document, range));
  const quoted = selections.map((range) => quoteSelection(document, range, path)).join('\n');
  const errors = listProblems(document, path, vscode.DiagnosticSeverity.Error, lines)
    .slice(0, MAX_ERRORS)
    .map((error) => clip(error, MAX_ERROR_CHARS));
  const text = [
    `The user's editor, which may or may not matter here, shows ${path}.`,
    clip(quoted, MAX_SELECTED_CHARS),
    ...(errors.length > 0 ? ['Errors there:', ...errors] : []),
  ];
  const spans = lines.length > 0 ? `:${clip(lines.map(formatSpan).join(','), 30)}` : '';
  const count = errors.length === 1 ? l10n.t('1 error') : l10n.t('{0} errors', errors.length);
  return {
    id: [document.uri, ...selections.map((range) => getSelectionId(document, range))].join(' '),
    label: posix.basename(path) + spans + (errors.length > 0 ? ` · ${count}` : ''),
    text: text.filter(Boolean).join('\n'),
  };
}
