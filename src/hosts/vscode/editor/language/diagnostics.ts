import * as vscode from 'vscode';
import type { Problem } from '../../../../files/language-service';
import { findTabs, isSame } from '../documents';
import { poll } from './waiting';

const REPORT_MS = 3000;
/** Servers report in bursts, and often clear the old problems first. */
const QUIET_MS = 300;

/** The version of each document on which a server was last heard. */
const reportedOn = new WeakMap<vscode.TextDocument, number>();

/** Notes reports on a file. Start it before the document opens or reloads, which sets them off. */
export class DiagnosticsWatch {
  private heardAt?: number;
  private readonly subscriptions: vscode.Disposable[];

  constructor(uri: vscode.Uri) {
    this.subscriptions = [
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        if (uris.some((changed) => isSame(changed, uri))) this.heardAt = Date.now();
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (isSame(document.uri, uri) && contentChanges.length > 0) this.heardAt = undefined;
      }),
    ];
  }

  /** Undefined if no server reports on this version of the document. */
  async problems(document: vscode.TextDocument): Promise<Problem[] | undefined> {
    const { uri } = document;
    // Many servers check only what has a tab.
    const needsTab = findTabs(uri).length === 0;
    const options = { background: true, preserveFocus: true, preview: false };
    if (needsTab) await vscode.commands.executeCommand('vscode.open', uri, options);
    try {
      if (!needsTab && reportedOn.get(document) === document.version) this.heardAt ??= Date.now();
      await poll(REPORT_MS, () => Date.now() - (this.heardAt ?? Infinity) >= QUIET_MS);
      if (this.heardAt !== undefined) reportedOn.set(document, document.version);
      const problems = toProblems(vscode.languages.getDiagnostics(uri));
      // Problems that are on show for a file in a tab are a server's word, however old.
      const isKnown = reportedOn.get(document) === document.version || (!needsTab && problems[0]);
      return isKnown ? problems : undefined;
    } finally {
      const unused = findTabs(uri).filter(
        (tab) => !tab.isDirty && (!tab.isActive || tab.group.tabs.length === 1),
      );
      if (needsTab) await vscode.window.tabGroups.close(unused, true);
    }
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }
}

export function toProblems(diagnostics: readonly vscode.Diagnostic[]): Problem[] {
  return diagnostics
    .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
    .map(({ range: { start }, severity, message, source }) => ({
      line: start.line + 1,
      column: start.character + 1,
      severity: severity === vscode.DiagnosticSeverity.Error ? 'error' : 'warning',
      message,
      source,
    }));
}
