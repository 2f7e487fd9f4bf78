import { basename } from 'node:path';
import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Project } from '../../../app/project';
import { joinShown, type Place } from '../../../files/paths';
import { getErrorMessage } from '../../../kernel/events';
import { mapCode } from '../../../map/code-map';
import type { MappedFile } from '../../../map/types';
import type { FromDiagram, ToDiagram } from '../../../protocol/diagram';
import { openCitation } from '../citations/citations';
import { registerCommands, withErrorsShown } from '../commands/register';
import { loadPage } from '../panel/page';
import { chooseFolder } from './choose-folder';
import { findSymbols, toDiagram } from '../../../app/diagram';

export function registerShowMap(project: Project, extension: vscode.Uri): vscode.Disposable {
  const tabs = new Map<string, MapTab>();
  return registerCommands({
    async showMap(given?: unknown) {
      const uri = await chooseFolder(given, l10n.t('Choose the folder to map'));
      if (!uri) return;
      const folder = await project.files().reader.resolve(uri.fsPath);
      const shown = tabs.get(folder.real);
      if (shown) return shown.reveal();
      tabs.set(folder.real, new MapTab(project, folder, extension, () => tabs.delete(folder.real)));
    },
  });
}

/** The editor tab of one folder's diagram. A hidden page ends, and maps again when it returns. */
class MapTab {
  private readonly name: string;
  private readonly panel: vscode.WebviewPanel;
  private readonly webview: vscode.Webview;
  private files: MappedFile[] = [];
  private loading?: AbortController;

  constructor(
    private readonly project: Project,
    private readonly folder: Place,
    extension: vscode.Uri,
    onClose: () => void,
  ) {
    this.name = basename(folder.path);
    const title = l10n.t('Map of {0}', this.name);
    this.panel = vscode.window.createWebviewPanel('loupe.map', title, vscode.ViewColumn.Active);
    this.panel.iconPath = vscode.Uri.joinPath(extension, 'media', 'icon.png');
    this.panel.onDidDispose(() => {
      this.loading?.abort();
      onClose();
    });
    this.webview = this.panel.webview;
    this.webview.onDidReceiveMessage(
      withErrorsShown((message: FromDiagram) => this.handle(message)),
    );
    loadPage(this.webview, vscode.Uri.joinPath(extension, 'dist'), 'map');
  }

  reveal(): void {
    if (this.panel.visible) void this.load();
    this.panel.reveal();
  }

  private async handle(message: FromDiagram): Promise<unknown> {
    switch (message.type) {
      case 'load':
        return this.load();
      case 'cancel':
        this.loading?.abort();
        return this.post({ type: 'stopped' });
      case 'findSymbols': {
        const symbols = await findSymbols(this.files, message.query);
        return this.post({ type: 'symbols', id: message.id, symbols });
      }
      case 'open': {
        const path = joinShown(this.folder.shown, message.path);
        const citation = message.line ? `${path}:${message.line}` : path;
        return openCitation(this.project, citation, vscode.ViewColumn.Beside);
      }
      case 'ask':
        return vscode.commands.executeCommand('loupe.addToChat', this.toUri(message.path));
      case 'saveSvg':
        return this.saveSvg(message.text);
      case 'copyMermaid':
        await vscode.env.clipboard.writeText(message.text);
        return void vscode.window.showInformationMessage(
          l10n.t('The diagram was copied as Mermaid. Paste it into a Markdown file.'),
        );
    }
  }

  private async load(): Promise<void> {
    this.loading?.abort();
    const { signal } = (this.loading = new AbortController());
    const onProgress = (done: number, total: number) => {
      if (!signal.aborted) this.post({ type: 'progress', done, total });
    };
    try {
      const map = await mapCode(this.project.files().reader, this.folder, { signal, onProgress });
      const diagram = await toDiagram(this.name, map, signal);
      signal.throwIfAborted();
      this.files = map.files;
      this.post({ type: 'diagram', diagram });
    } catch (error) {
      if (!signal.aborted) this.post({ type: 'stopped', error: getErrorMessage(error) });
    }
  }

  private async saveSvg(text: string): Promise<void> {
    const defaultUri = this.toUri(`${this.name}-map.svg`);
    const uri = await vscode.window.showSaveDialog({ defaultUri, filters: { SVG: ['svg'] } });
    if (uri) await vscode.workspace.fs.writeFile(uri, Buffer.from(text));
  }

  private toUri(path: string): vscode.Uri {
    return vscode.Uri.joinPath(vscode.Uri.file(this.folder.path), path);
  }

  private post(message: ToDiagram): void {
    void this.webview.postMessage(message);
  }
}
