import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Pending } from '../../../changes/changes';
import type { Preview } from '../../../common/question';
import type { Place } from '../../../files/paths';

type Side = 'baseline' | 'before' | 'after' | 'proposal';

/** Opens the editor's diff views, with texts that exist only in memory. */
export class DiffViews implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private provider: vscode.Disposable | undefined;

  constructor(private readonly scheme: string) {}

  async showPending(files: readonly Pending[]): Promise<void> {
    const rows = files.map(({ place, summary, baseline, text }) => {
      const file = vscode.Uri.file(place.path);
      const source =
        summary.movedFrom && place.path.slice(0, -place.shown.length) + summary.movedFrom;
      // The editor takes two different paths for a rename, so the old text has the file's own.
      const left = this.publish(
        'baseline',
        source ? vscode.Uri.file(source).path : file.path,
        baseline,
      );
      // A folder, a link or binary data cannot be opened as text.
      const hasText = !summary.deleted && (text !== '' || !summary.note);
      const right = hasText
        ? file
        : this.publish('after', file.path, summary.deleted ? '' : (summary.note ?? ''));
      return { file, left, right, summary };
    });
    const [only, other] = rows;
    if (other) {
      const list = rows.map(({ file, left, right, summary }) => [
        file,
        summary.created ? undefined : left,
        summary.deleted ? undefined : right,
      ]);
      await vscode.commands.executeCommand('vscode.changes', l10n.t('Changes by Loupe'), list);
    } else if (only) {
      await diff(only.left, only.right, l10n.t('{0} (changes by Loupe)', only.summary.path));
    }
  }

  async showPreview({ path, before, after }: Preview): Promise<void> {
    const [left, right] = [
      this.publish('before', path, before),
      this.publish('after', path, after),
    ];
    await diff(left, right, l10n.t('{0} (proposed edit)', path));
  }

  /** Once it is decided, a proposal would only pass for the file. */
  closePreviews(): void {
    const isPreview = ({ input }: vscode.Tab) =>
      input instanceof vscode.TabInputTextDiff &&
      input.original.scheme === this.scheme &&
      input.original.query === 'before';
    const { tabGroups } = vscode.window;
    void tabGroups.close(tabGroups.all.flatMap(({ tabs }) => tabs).filter(isPreview), true);
  }

  /** The real file is on the right, where the user can take over what they want of the proposal. */
  async showConflict({ path, shown }: Place, proposal: string, exists: boolean): Promise<void> {
    const right = exists ? vscode.Uri.file(path) : this.publish('after', shown, '');
    const title = l10n.t('{0} (conflict: proposed ↔ yours)', shown);
    await diff(this.publish('proposal', shown, proposal), right, title, {
      preview: false,
      preserveFocus: true,
    });
  }

  /** Makes an open diff follow what has been kept. */
  updateBaseline(place: Place, text: string): void {
    const { path } = vscode.Uri.file(place.path);
    const shownText = this.texts.get(this.createUri('baseline', path).toString());
    if (shownText !== undefined && shownText !== text) this.publish('baseline', path, text);
  }

  dispose(): void {
    this.provider?.dispose();
    this.changed.dispose();
  }

  private publish(side: Side, path: string, text: string): vscode.Uri {
    this.provider ??= vscode.workspace.registerTextDocumentContentProvider(this.scheme, {
      onDidChange: this.changed.event,
      provideTextDocumentContent: (uri) => this.texts.get(uri.toString()),
    });
    const uri = this.createUri(side, path);
    this.texts.set(uri.toString(), text);
    this.changed.fire(uri);
    return uri;
  }

  private createUri(side: Side, path: string): vscode.Uri {
    return vscode.Uri.from({ scheme: this.scheme, path: path.replace(/^\/?/, '/'), query: side });
  }
}

function diff(
  left: vscode.Uri,
  right: vscode.Uri,
  title: string,
  options?: vscode.TextDocumentShowOptions,
) {
  return vscode.commands.executeCommand('vscode.diff', left, right, title, options);
}
