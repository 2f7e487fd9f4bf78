import * as vscode from 'vscode';
import { getErrorMessage } from '../../../kernel/events';

/** The names come without `loupe.`. */
export function registerCommands(
  commands: Record<string, (...input: never[]) => unknown>,
): vscode.Disposable {
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`loupe.${name}`, withErrorsShown(run)),
    ),
  );
}

/** Shows the message alone, without the editor's "Command failed" around it. */
export function withErrorsShown<Input extends unknown[]>(
  act: (...input: Input) => unknown,
): (...input: Input) => Promise<unknown> {
  return async (...input) => {
    try {
      return await act(...input);
    } catch (error) {
      return void vscode.window.showErrorMessage(getErrorMessage(error));
    }
  };
}
