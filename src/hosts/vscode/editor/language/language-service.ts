import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { within } from '../../../../common/within';
import type {
  CodeSymbol,
  LanguageService,
  Location,
  Position,
} from '../../../../files/language-service';
import type { Place } from '../../../../files/paths';
import { findOpenDocument } from '../documents';
import { DiagnosticsWatch, toProblems } from './diagnostics';
import {
  ANSWER_MS,
  awaitAnswer,
  catchUp,
  currentDocument,
  hasServer,
  requestSymbols,
} from './servers';
import { isTypeScript, typeScriptProblems } from './typescript';

const PROBLEMS_MS = 5000;
const RENAME_ATTEMPTS = 4;

export function createLanguageService(): LanguageService {
  async function askAt<T>(command: string, place: Place, at: Position, ...rest: string[]) {
    const document = await currentDocument(place.path);
    if (!document) return undefined;
    await hasServer(document);
    const position = new vscode.Position(at.line - 1, at.column - 1);
    const ask = async () => {
      // While a project loads, TypeScript answers from the one file alone.
      if (isTypeScript(document)) await typeScriptProblems(document);
      return vscode.commands.executeCommand<T | undefined>(
        command,
        document.uri,
        position,
        ...rest,
      );
    };
    return awaitAnswer(document, ask());
  }

  async function locations(command: string, place: Place, at: Position): Promise<Location[]> {
    const found = await askAt<(vscode.Location | vscode.LocationLink)[]>(command, place, at);
    return (found ?? [])
      .map((each) =>
        'uri' in each
          ? each
          : { uri: each.targetUri, range: each.targetSelectionRange ?? each.targetRange },
      )
      .filter(({ uri }) => isThere(uri))
      .map(({ uri, range }) => toLocation(uri, range));
  }

  /**
   * Edits that a server worked out from outdated text would land in the wrong places. So an answer
   * counts only if every file in it was current before the question and has not changed since.
   */
  async function renameEdit(place: Place, at: Position, newName: string) {
    await catchUp(place.path);
    let before: string | undefined;
    for (let attempt = 0; attempt < RENAME_ATTEMPTS; attempt++) {
      const command = 'vscode.executeDocumentRenameProvider';
      const edit = await askAt<vscode.WorkspaceEdit>(command, place, at, newName).catch(
        (error: Error) => {
          if (error.message !== 'No result.') throw error;
        },
      );
      if (!edit) return undefined;
      const files = edit.entries().filter(([uri]) => isThere(uri));
      const paths = files.map(([uri]) => uri.fsPath).sort();
      const documents = await Promise.all(paths.map((path) => currentDocument(path)));
      if (documents.includes(undefined)) break;
      const now = JSON.stringify([paths, documents.map((document) => document?.version)]);
      if (now === before) return files;
      before = now;
    }
    throw new Error('Nothing was renamed: the editor is behind the files on disk. Try again.');
  }

  return {
    async outline(place) {
      const document = await currentDocument(place.path);
      if (!document || !(await hasServer(document))) return undefined;
      const symbols = await awaitAnswer(document, requestSymbols(document));
      return symbols?.map((symbol) => toCodeSymbol(document, symbol));
    },
    async findSymbol(name) {
      const asking = vscode.commands.executeCommand<vscode.SymbolInformation[]>(
        'vscode.executeWorkspaceSymbolProvider',
        name,
      );
      // Servers match loosely, and decorate names as in `run()` and `Server.run`.
      return ((await within(ANSWER_MS, asking)) ?? [])
        .filter((symbol) => symbol.name.split(/[\s.:(<]/).includes(name))
        .filter(({ location }) => isThere(location.uri))
        .map(({ location }) => toLocation(location.uri, location.range));
    },
    definitions: (place, at) => locations('vscode.executeDefinitionProvider', place, at),
    async references(place, at) {
      await catchUp(place.path);
      return locations('vscode.executeReferenceProvider', place, at);
    },
    async rename(place, at, newName) {
      return (await renameEdit(place, at, newName))?.map(([uri, edits]) => ({
        path: uri.fsPath,
        edits: edits.map(({ range, newText }) => ({
          start: toPosition(range.start),
          end: toPosition(range.end),
          text: newText,
        })),
      }));
    },
    async problems(place) {
      const watch = new DiagnosticsWatch(vscode.Uri.file(place.path));
      try {
        await catchUp(place.path);
        const document = await currentDocument(place.path);
        if (!document || !(await hasServer(document))) return undefined;
        if (!isTypeScript(document)) return await watch.problems(document);
        return await within(PROBLEMS_MS, typeScriptProblems(document));
      } finally {
        watch.dispose();
      }
    },
    knownProblems: () =>
      vscode.languages
        .getDiagnostics()
        .filter(([uri]) => uri.scheme === 'file')
        .flatMap(([uri, diagnostics]) =>
          toProblems(diagnostics).map((problem) => ({ ...problem, path: uri.fsPath })),
        ),
  };
}

/** The editor keeps a deleted file's document open for minutes, and servers go on reading it. */
function isThere({ scheme, fsPath }: vscode.Uri): boolean {
  return scheme !== 'file' || existsSync(fsPath) || Boolean(findOpenDocument(fsPath)?.isDirty);
}

function toCodeSymbol(document: vscode.TextDocument, symbol: vscode.DocumentSymbol): CodeSymbol {
  const { name, kind, range, selectionRange, children } = symbol;
  return {
    name,
    kind: vscode.SymbolKind[kind].toLowerCase(),
    at: toPosition(nameNear(document, selectionRange, name)),
    startLine: range.start.line + 1,
    endLine: range.end.line + 1,
    children: children.map((child) => toCodeSymbol(document, child)),
  };
}

/** Some servers select the whole declaration, or the value in `utils.double = n => n * 2`. */
function nameNear(document: vscode.TextDocument, selection: vscode.Range, name: string) {
  const { start } = selection;
  const lead = document.getText(new vscode.Range(start.with({ character: 0 }), start)).trimEnd();
  const assigned = lead.endsWith('=') ? lead.slice(0, -1).trimEnd() : '';
  if (assigned.endsWith(`.${name}`))
    return start.with({ character: assigned.length - name.length });
  const offset = Math.max(0, document.getText(selection).indexOf(name));
  return document.positionAt(document.offsetAt(start) + offset);
}

function toLocation(uri: vscode.Uri, range: vscode.Range): Location {
  return { path: uri.fsPath, ...toPosition(range.start) };
}

function toPosition({ line, character }: vscode.Position): Position {
  return { line: line + 1, column: character + 1 };
}
