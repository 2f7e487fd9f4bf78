import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Project } from '../../../app/project';
import type { Place } from '../../../files/paths';
import type { CitationRequest } from '../../../citations/types';
import { registerCommands } from '../commands/register';
import { listWorkspaceFiles } from '../../../files/file-list';
import type { ActiveConversation } from '../panel/active-conversation';
import type { View } from '../panel/view';
import { checkCitations, previewCitation } from '../../../citations/check';
import { locate, splitCitation } from '../../../citations/locate';

/** Checks and opens what answers cite, and steps through the citations of the one last used. */
export class Citations implements vscode.Disposable {
  /** `file` is the path of the current step's file. */
  private walk?: { steps: string[]; at: number; file: string };
  private status?: vscode.StatusBarItem;
  private readonly resources = vscode.Disposable.from(
    registerCommands({ nextCitation: () => this.step(1), previousCitation: () => this.step(-1) }),
    vscode.window.onDidChangeActiveTextEditor(() => this.showStep()),
  );

  constructor(
    private readonly project: Project,
    private readonly active: Pick<ActiveConversation, 'current'>,
    private readonly view: Pick<View, 'post'>,
  ) {}

  async handle(message: CitationRequest): Promise<void> {
    const { reader } = this.project.files();
    switch (message.type) {
      case 'checkCitations': {
        const verdicts = await checkCitations(message.checks, {
          reader,
          listFiles: () => listWorkspaceFiles(reader),
          folder: this.active.current.log.entries.find((entry) => entry.type === 'map')?.map.path,
        });
        return this.view.post({ type: 'citations', verdicts });
      }
      case 'previewCitation': {
        const { citation } = message;
        const lines = await previewCitation(citation, reader).catch(() => []);
        return this.view.post({ type: 'citationPreview', citation, lines });
      }
      case 'open': {
        const steps = [...new Set(message.among)];
        const at = steps.indexOf(message.citation);
        const { path: file } = await openCitation(this.project, message.citation);
        if (at >= 0) this.walk = { steps, at, file };
        return this.showStep();
      }
    }
  }

  dispose(): void {
    this.resources.dispose();
    this.status?.dispose();
  }

  private async step(by: number): Promise<void> {
    const { walk } = this;
    if (!walk) throw new Error(l10n.t('Open a citation in an answer first.'));
    walk.at = (walk.at + by + walk.steps.length) % walk.steps.length;
    walk.file = (await openCitation(this.project, walk.steps[walk.at]!)).path;
    this.showStep();
  }

  private showStep(): void {
    if (!this.walk) return;
    const { steps, at, file } = this.walk;
    const isShown =
      steps.length > 1 && vscode.window.activeTextEditor?.document.uri.fsPath === file;
    void vscode.commands.executeCommand('setContext', 'loupe.atCitation', isShown);
    this.status ??= vscode.window.createStatusBarItem('loupe.citation');
    this.status.name = l10n.t('Loupe citation');
    this.status.text = `$(references) ${l10n.t('Citation {0} of {1}', at + 1, steps.length)}`;
    this.status.tooltip = l10n.t('Go to the next citation');
    this.status.command = 'loupe.nextCitation';
    if (isShown) this.status.show();
    else this.status.hide();
  }
}

/** Opens a file at the cited lines, or shows a folder in the Explorer. */
export async function openCitation(
  project: Project,
  citation: string,
  viewColumn?: vscode.ViewColumn,
): Promise<Place> {
  const { reader } = project.files();
  const { path, range } = splitCitation(citation);
  const found = await locate(path, { reader, listFiles: () => listWorkspaceFiles(reader) });
  const [place] = found.places;
  if (!place || found.areEquallyLikely)
    throw new Error(l10n.t('{0} is not in the workspace.', path));
  const uri = vscode.Uri.file(place.path);
  if ((await reader.stat(place))?.isFolder) {
    await vscode.commands.executeCommand('revealInExplorer', uri);
    return place;
  }
  const lineEnd = range && range.last > range.first ? Number.MAX_SAFE_INTEGER : 0;
  const selection = range && new vscode.Range(range.last - 1, lineEnd, range.first - 1, 0);
  await vscode.commands.executeCommand('vscode.open', uri, { selection, viewColumn });
  return place;
}
