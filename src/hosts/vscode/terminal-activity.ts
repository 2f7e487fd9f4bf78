import * as vscode from 'vscode';

/** Knows when the user's terminals and tasks are at work, and so may be writing files. */
export class TerminalActivity implements vscode.Disposable {
  private readonly busy = new Set<vscode.Terminal>();
  private endedAt = 0;
  private readonly resources = vscode.Disposable.from(
    vscode.window.onDidStartTerminalShellExecution(({ terminal }) => this.busy.add(terminal)),
    vscode.window.onDidEndTerminalShellExecution(({ terminal }) => this.end(terminal)),
    vscode.window.onDidCloseTerminal((terminal) => this.end(terminal)),
    vscode.tasks.onDidEndTask(() => (this.endedAt = Date.now())),
  );

  readonly wasBusy = (since: number): boolean =>
    this.busy.size > 0 || vscode.tasks.taskExecutions.length > 0 || this.endedAt >= since;

  dispose(): void {
    this.resources.dispose();
  }

  private end(terminal: vscode.Terminal): void {
    if (this.busy.delete(terminal)) this.endedAt = Date.now();
  }
}
