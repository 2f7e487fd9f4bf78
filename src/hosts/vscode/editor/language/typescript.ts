import * as vscode from 'vscode';
import type { Problem } from '../../../../files/language-service';

interface Response {
  body?: { start: { line: number; offset: number }; text: string; category: string }[];
}

export function isTypeScript({ languageId }: vscode.TextDocument): boolean {
  return /^(type|java)script(react)?$/.test(languageId);
}

/**
 * Asks the TypeScript server outright, because it publishes nothing about a clean file, which
 * cannot be told from silence. It answers once the project is loaded. Undefined if it does not.
 */
export async function typeScriptProblems({
  uri,
}: vscode.TextDocument): Promise<Problem[] | undefined> {
  const ask = (request: string) =>
    vscode.commands
      .executeCommand<Response | undefined>('typescript.tsserverRequest', request, { file: uri })
      .then(
        (response) => response?.body,
        () => undefined,
      );
  const [syntax, meaning] = await Promise.all([
    ask('syntacticDiagnosticsSync'),
    ask('semanticDiagnosticsSync'),
  ]);
  if (!syntax || !meaning) return undefined;
  return [...syntax, ...meaning].flatMap(({ start, text, category }) =>
    category === 'error' || category === 'warning'
      ? [
          {
            line: start.line,
            column: start.offset,
            severity: category,
            message: text,
            source: 'ts',
          },
        ]
      : [],
  );
}
