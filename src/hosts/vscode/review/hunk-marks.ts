import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Hunk, Pending } from '../../../changes/changes';
import { splitRows, textOfRows } from '../../../changes/merge';

const TYPING_PAUSE_MS = 250;
const MAX_MARKED_HUNKS = 500;
const MAX_HOVER_LINES = 40;

interface Options {
  /** The first part of the commands' ids. */
  prefix: string;
  /** Watched for a commit, which changes no file under review. */
  gitFolders: string[];
  findPending(uri: vscode.Uri): Pending | undefined;
  /** Also true of a folder above one, and of a file whose changes are away, as in a stash. */
  isUnderReview(uri: vscode.Uri): boolean;
  /** A file under review may have changed. */
  onStale(): void;
}

/** Shows the hunks in ordinary editors. It exists only while there is something to review. */
export class HunkMarks implements vscode.CodeLensProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly added = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('diffEditor.insertedLineBackground'),
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.addedForeground'),
  });
  private readonly removed = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderStyle: 'solid',
    borderWidth: '2px 0 0 0',
    borderColor: new vscode.ThemeColor('editorGutter.deletedBackground'),
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.deletedForeground'),
  });
  private readonly resources: vscode.Disposable;
  private pause: NodeJS.Timeout | undefined;

  constructor(private readonly options: Options) {
    const soon = () => {
      clearTimeout(this.pause);
      this.pause = setTimeout(() => options.onStale(), TYPING_PAUSE_MS);
    };
    const stale = (uri: vscode.Uri) => options.isUnderReview(uri) && soon();
    const gitWatchers = options.gitFolders.flatMap((folder) => {
      const watcher = vscode.workspace.createFileSystemWatcher(
        new vscode.RelativePattern(folder, '{HEAD,index}'),
      );
      return [watcher, watcher.onDidCreate(soon), watcher.onDidChange(soon)];
    });
    // For what happens outside the editor, such as `git mv` or `git stash`.
    const watcher = vscode.workspace.createFileSystemWatcher('**');
    this.resources = vscode.Disposable.from(
      this.changed,
      this.added,
      this.removed,
      vscode.languages.registerCodeLensProvider({ scheme: 'file' }, this),
      vscode.window.onDidChangeActiveTextEditor(() => this.draw()),
      vscode.window.onDidChangeVisibleTextEditors((editors) => {
        this.draw();
        for (const { document } of editors) stale(document.uri);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => stale(document.uri)),
      ...gitWatchers,
      watcher,
      watcher.onDidCreate(stale),
      watcher.onDidChange(stale),
      watcher.onDidDelete(stale),
    );
  }

  provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    const { prefix } = this.options;
    return marked(this.options.findPending(uri)).flatMap((hunk) => {
      const lens = (title: string, name: string) =>
        new vscode.CodeLens(getFirstLine(hunk), {
          title,
          command: `${prefix}.${name}`,
          arguments: [uri, hunk],
        });
      const counts = [hunk.newEnd - hunk.newStart, hunk.end - hunk.start];
      return [
        lens(l10n.t('Keep'), 'keepHunk'),
        lens(l10n.t('Reject (+{0} −{1})', ...counts), 'rejectHunk'),
      ];
    });
  }

  draw(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const pending = this.options.findPending(editor.document.uri);
      const olds = splitRows(pending?.baseline ?? '');
      const additions = marked(pending)
        .filter(({ newStart, newEnd }) => newEnd > newStart)
        .map(({ newStart, newEnd }) => new vscode.Range(newStart, 0, newEnd - 1, 0));
      const removals = marked(pending)
        .filter(({ start, end }) => end > start)
        .map((hunk) => ({
          range: getFirstLine(hunk),
          hoverMessage: new vscode.MarkdownString()
            .appendText(l10n.t('Before the change:'))
            .appendCodeblock(
              textOfRows(olds.slice(hunk.start, Math.min(hunk.end, hunk.start + MAX_HOVER_LINES))),
              editor.document.languageId,
            ),
        }));
      editor.setDecorations(this.added, additions);
      editor.setDecorations(this.removed, removals);
    }
    const active = vscode.window.activeTextEditor?.document.uri;
    this.setContext(active !== undefined && this.options.findPending(active) !== undefined);
    this.changed.fire();
  }

  dispose(): void {
    clearTimeout(this.pause);
    this.resources.dispose();
    this.setContext(false);
  }

  private setContext(value: boolean) {
    const key = `${this.options.prefix}.fileHasChanges`;
    void vscode.commands.executeCommand('setContext', key, value);
  }
}

function marked(pending: Pending | undefined): Hunk[] {
  return pending?.hunks.slice(0, MAX_MARKED_HUNKS) ?? [];
}

function getFirstLine({ newStart }: Hunk): vscode.Range {
  return new vscode.Range(newStart, 0, newStart, Number.MAX_SAFE_INTEGER);
}
