import * as vscode from 'vscode';
import { messageOf } from '../kernel/events';

/** Shows the message alone, without the editor's "Command failed" around it. */
export function reportingErrors<Input extends unknown[]>(
  act: (...input: Input) => unknown,
): (...input: Input) => Promise<unknown> {
  return async (...input) => {
    try {
      return await act(...input);
    } catch (error) {
      return void vscode.window.showErrorMessage(messageOf(error));
    }
  };
}
