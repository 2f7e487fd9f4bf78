import { randomUUID } from 'node:crypto';
import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { clip, tail } from '../../../common/clip';
import type { Attachment, Offer } from '../../../protocol';
import { Screen } from '../../../tools/shell/output/screen';
import type { Shell } from '../../../tools/shell/shell';

const MAX_KEPT_CHARS = 200_000;
const MAX_SENT_CHARS = 16_000;
const MAX_LABEL_CHARS = 60;
/** The user pressed Ctrl+C. */
const INTERRUPTED = 130;

interface Execution {
  id: string;
  terminal: vscode.Terminal;
  source: vscode.TerminalShellExecution;
  /** The end of it, with its escape codes. */
  output: string;
  ended?: { exitCode: number | undefined };
}

/** Remembers each terminal's last command, in memory. None is sent until the user picks it. */
export class Terminals implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly latest = new Map<vscode.Terminal, Execution>();
  private failed?: Execution;
  private readonly resources = vscode.Disposable.from(
    vscode.window.onDidStartTerminalShellExecution((event) => void this.follow(event)),
    vscode.window.onDidEndTerminalShellExecution((event) => this.settle(event)),
    vscode.window.onDidCloseTerminal((terminal) => this.latest.delete(terminal)),
  );

  constructor(private readonly shell: Pick<Shell, 'withholdSecrets'>) {}

  /** The command that failed last, until it is taken, dismissed or followed by another. */
  get offer(): Offer | undefined {
    const execution = this.failed;
    return execution && { id: execution.id, label: toLabel(execution.source.commandLine.value) };
  }

  dismiss(): void {
    this.failed = undefined;
    this.changed.fire();
  }

  attachOffer(): Promise<Attachment> {
    return this.failed ? this.attach(this.failed) : this.attachLatest();
  }

  async attachLatest(): Promise<Attachment & { text: string }> {
    const terminal = vscode.window.activeTerminal;
    const execution = terminal && this.latest.get(terminal);
    if (execution) return this.attach(execution);
    throw new Error(
      terminal && !terminal.shellIntegration
        ? l10n.t(
            'This terminal has no shell integration, so Loupe cannot see its commands. Copy the output and paste it here, or turn on terminal.integrated.shellIntegration.enabled and open a new terminal.',
          )
        : l10n.t(
            'Loupe has seen no command in the terminal yet. Run it again, or copy its output and paste it here.',
          ),
    );
  }

  dispose(): void {
    this.resources.dispose();
  }

  private async attach(execution: Execution): Promise<Attachment & { text: string }> {
    if (this.failed === execution) this.dismiss();
    const { id, source, output, ended } = execution;
    const printed = render(output) || (await this.copyOutput(execution));
    const shown = await this.shell.withholdSecrets(printed || '(no output was seen)');
    const cut = shown.length > MAX_SENT_CHARS ? '[The start is left out.]\n' : '';
    const folder = source.cwd ? `, in ${source.cwd.fsPath}` : '';
    const state = !ended ? 'Still running.' : `Exit code ${ended.exitCode ?? 'unknown'}.`;
    const command = await this.shell.withholdSecrets(source.commandLine.value);
    const text = `From the user's terminal${folder}:\n$ ${command}\n${cut}${tail(shown, MAX_SENT_CHARS)}\n${state}`;
    return { kind: 'terminal', id, label: toLabel(command), text };
  }

  /** The editor streams nothing of a command that ends within moments, but it can still copy it. */
  private async copyOutput(execution: Execution): Promise<string> {
    const { terminal, ended } = execution;
    if (!ended || this.latest.get(terminal) !== execution) return '';
    const { clipboard } = vscode.env;
    if (vscode.window.activeTerminal !== terminal) terminal.show(true);
    const own = await clipboard.readText();
    await vscode.commands.executeCommand('workbench.action.terminal.copyLastCommandOutput');
    const copied = await clipboard.readText();
    // Unchanged, it holds the user's own text, which is not ours to send.
    if (copied === own) return '';
    await clipboard.writeText(own);
    return (execution.output = copied.trim());
  }

  private async follow({ terminal, execution: source }: vscode.TerminalShellExecutionStartEvent) {
    if (!source.commandLine.value.trim() && source.commandLine.isTrusted) return;
    const execution: Execution = { id: randomUUID(), terminal, source, output: '' };
    this.latest.set(terminal, execution);
    if (this.failed?.terminal === terminal) this.dismiss();
    for await (const data of source.read()) {
      execution.output += data;
      if (execution.output.length > 2 * MAX_KEPT_CHARS)
        execution.output = tail(execution.output, MAX_KEPT_CHARS);
    }
  }

  private settle({ terminal, execution: source, exitCode }: vscode.TerminalShellExecutionEndEvent) {
    const execution = this.latest.get(terminal);
    if (execution?.source !== source) return;
    execution.ended = { exitCode };
    if (!exitCode || exitCode === INTERRUPTED) return;
    this.failed = execution;
    this.changed.fire();
  }
}

/** As the terminal shows it, without colours and redrawn lines. */
function render(output: string): string {
  let scrolled = '';
  const screen = new Screen({ onScroll: (text) => (scrolled += text), onMessage: () => undefined });
  screen.write(output);
  return (scrolled + screen.text).trim();
}

function toLabel(command: string): string {
  return clip(command.replace(/\s+/g, ' '), MAX_LABEL_CHARS) || l10n.t('Terminal');
}
