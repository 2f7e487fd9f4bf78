import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import { within } from '../../../../common/within';
import { decode } from '../../../../files/encoding';
import { getLanguage } from '../../../../files/file-kinds';
import { ServerStarting } from '../../../../files/language-service';
import { matchLineEnds } from '../documents';
import { isTypeScript, typeScriptProblems } from './typescript';
import { poll } from './waiting';

export const ANSWER_MS = 15_000;
const START_MS = 6000;
const RELOAD_MS = 3000;

/** A server that has said nothing for this long is taken to have nothing to say. */
const SLOW_START_MS = 180_000;

interface Server {
  /** Settles once it has had a short time to start. False if no extension is for the language. */
  isExpected: Promise<boolean>;
  firstAskedAt: number;
  hasAnswered: boolean;
}

/** By language. */
const servers = new Map<string, Server>();

/** Opens a document without showing it. Undefined if it is not text, or is behind the disk. */
export async function currentDocument(path: string): Promise<vscode.TextDocument | undefined> {
  try {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.file(path));
    return await poll(RELOAD_MS, async () => (await isCurrent(document)) && document);
  } catch {
    return undefined;
  }
}

/** Waits for the open documents of a file's kind, which a server reads in place of the disk. */
export async function catchUp(path: string): Promise<void> {
  const others = vscode.workspace.textDocuments
    .map(({ uri }) => uri)
    .filter(({ scheme, fsPath }) => scheme === 'file' && getLanguage(fsPath) === getLanguage(path));
  await Promise.all(others.map(({ fsPath }) => currentDocument(fsPath)));
}

/** An open document follows a write to its file only once the editor's watcher has noticed. */
async function isCurrent(document: vscode.TextDocument): Promise<boolean> {
  if (document.isDirty) return true;
  const text = decode(await readFile(document.uri.fsPath), document.encoding);
  return document.getText() === matchLineEnds(document, text);
}

/** Waits for a language's server the first time it is needed, and not at all if there is none. */
export async function hasServer(document: vscode.TextDocument): Promise<boolean> {
  return (await getServer(document).isExpected) || (await requestSymbols(document)) !== undefined;
}

/** Gives a server's answer. Throws if it is late, or empty from a server that has never answered. */
export async function awaitAnswer<T>(
  document: vscode.TextDocument,
  asking: Thenable<T | undefined>,
): Promise<T | undefined> {
  const server = getServer(document);
  const settled = await within(
    ANSWER_MS,
    asking.then((answer) => ({ answer })),
  );
  const answer = settled?.answer;
  server.hasAnswered ||= Array.isArray(answer) ? answer.length > 0 : Boolean(answer);
  const isEarly = !server.hasAnswered && Date.now() - server.firstAskedAt < SLOW_START_MS;
  if (!settled || (isEarly && (await server.isExpected)))
    throw new ServerStarting(document.languageId);
  return answer;
}

function getServer(document: vscode.TextDocument): Server {
  const known = servers.get(document.languageId);
  if (known) return known;
  const start = async () => {
    if (
      !vscode.extensions.all.some(({ packageJSON }) =>
        servesLanguage(packageJSON as Manifest, document.languageId),
      )
    )
      return false;
    const ask = isTypeScript(document) ? typeScriptProblems : requestSymbols;
    if (await poll<unknown>(START_MS, () => ask(document))) server.hasAnswered = true;
    return true;
  };
  const server: Server = { isExpected: start(), firstAskedAt: Date.now(), hasAnswered: false };
  servers.set(document.languageId, server);
  return server;
}

interface Manifest {
  main?: string;
  isBuiltin?: boolean;
  activationEvents?: string[];
  contributes?: { languages?: { id: string }[] };
}

/** An extension with code is also started by a language that it contributes. */
function servesLanguage(
  { main, isBuiltin, activationEvents, contributes }: Manifest,
  id: string,
): boolean {
  if (activationEvents?.includes(`onLanguage:${id}`)) return true;
  return Boolean(main && !isBuiltin && contributes?.languages?.some((each) => each.id === id));
}

export function requestSymbols({
  uri,
}: vscode.TextDocument): Thenable<vscode.DocumentSymbol[] | undefined> {
  return vscode.commands.executeCommand('vscode.executeDocumentSymbolProvider', uri);
}
