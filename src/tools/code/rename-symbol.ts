import type { Edit } from '../../changes/change';
import { matchLineEndings } from '../../changes/line-diff';
import { clip } from '../../common/clip';
import { getLanguage, isStylesheet } from '../../files/file-kinds';
import type { Position, RenameEdits } from '../../files/language-service';
import { linesWithEnds } from '../../files/lines';
import type { Place } from '../../files/paths';
import type { Match, Reader } from '../../files/types';
import type { ToolContext, ToolOutput } from '../../kernel/tool';
import type { FileToolContext } from '../context';
import { applyChanges } from '../edit/apply-changes';
import { sampleMatches } from '../read/search';
import { quoteLines } from './find-symbol';
import { findRenameTarget, spellOut, type Pointer } from './rename-target';
import { isReserved } from './reserved-words';
import { getWord, wholeWord } from './words';

const MAX_LEFTOVERS = 5;
const SCRIPT_IDENTIFIER = /^#?[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;
const STYLE_PREFIX = /^(--|[.#$@%])/;

/** Renames through the language server, as one change. One file out of reach stops all of it. */
export async function renameSymbol(
  context: FileToolContext,
  call: ToolContext,
  place: Place,
  position: Position,
  newName: string,
  pointer: Pointer = {},
): Promise<ToolOutput> {
  const workspace = context.workspace(call);
  const [given] = await quoteLines(workspace, [{ ...position, place }]);
  const { start, token, shorthands } = await findRenameTarget(workspace, given!, pointer);
  const oldName = getWord(start);
  if (oldName === newName)
    throw new Error(`It is already called ${newName}. Give another new_name.`);
  if (isScriptIdentifier(start) && !SCRIPT_IDENTIFIER.test(newName)) {
    const fault = /\s/.test(newName) ? 'holds a space' : 'is not a valid name';
    throw new Error(
      `Nothing was renamed: new_name ${fault}. Give one identifier: letters, digits, _ or $, with no digit first.`,
    );
  }
  if (isReserved(newName, start.place.shown, token)) {
    const language = getLanguage(start.place.shown);
    throw new Error(
      `Nothing was renamed: ${newName} is a reserved word in ${language}. Give another new_name.`,
    );
  }
  const files = shorthands
    ? spellOut(shorthands, newName)
    : await workspace.language.rename(start.place, start, newName);
  if (!files) throw new Error('No language server can rename this. Use search and edit_file.');
  // By real path, since a server may know one file under two names.
  const changes = new Map<string, Edit>();
  const oldNames = new Set<string>();
  const aliasedIn = new Set<string>();
  for (const { path, edits } of files) {
    const target = await workspace.resolve(path);
    const before = await workspace.read(target);
    if (!before) throw new Error(`Nothing was renamed: ${target.shown} no longer exists.`);
    const spans = toSpans(before.text, edits);
    for (const { start, end, text } of spans) {
      const replaced = before.text.slice(start, end);
      if (text === newName) oldNames.add(replaced);
      else if (replaced === oldName && text.split(/[\s:]+/).includes(oldName))
        aliasedIn.add(target.shown);
    }
    const after = matchLineEndings(before.text, replaceSpans(before.text, spans));
    if (after !== before.text) changes.set(target.real, { place: target, before, after });
  }
  if (new Set([...oldNames].map((name) => name.toLowerCase())).size > 1) {
    throw new Error('Nothing was renamed: the language server is behind the files. Try again.');
  }
  if (changes.size === 0) throw new Error('The language server found nothing to rename.');
  // What the server replaces may be more than a word, as in `main-menu`.
  const [from = oldName] = oldNames;
  const [prefix = ''] = isStylesheet(start.place.shown) ? (STYLE_PREFIX.exec(from) ?? []) : [];
  if (!newName.startsWith(prefix)) {
    throw new Error(`Nothing was renamed: it is ${from}, so start new_name with "${prefix}".`);
  }
  const all = [...changes.values()].map((each) => ({ ...each, rename: { from, to: newName } }));
  const { text, details } = await applyChanges(context, workspace, all);
  // A failed search, or Stop, must not make a written rename look as though it had failed.
  const left = await leftovers(
    workspace,
    prefix ? from.replace(/^[.#]/, '') : oldName,
    call.signal,
  ).catch(() => '');
  return {
    text: clip(text + aliasNote(oldName, [...aliasedIn]) + left, context.maxResultChars),
    details,
  };
}

/** TypeScript's server writes any text as a name. A quoted key or a heading may hold spaces. */
function isScriptIdentifier({ place, text, column }: Match): boolean {
  const isQuoted = /["']/.test(text.slice(Math.max(column - 2, 0), column));
  return !isQuoted && /^(Type|Java)Script$/.test(getLanguage(place.shown));
}

function aliasNote(name: string, files: string[]): string {
  if (files.length === 0) return '';
  const where = files.slice(0, MAX_LEFTOVERS).join(', ');
  return `\nThe server kept ${name} as an alias, a re-export, a key or its value in ${where}. Code that uses it through those is not renamed.`;
}

/** A server misses comments, strings and files that are not in its project. */
async function leftovers(reader: Reader, name: string, signal: AbortSignal): Promise<string> {
  if (!name) return '';
  const rows = await sampleMatches(reader, wholeWord(name), signal, { limit: MAX_LEFTOVERS });
  return (
    rows && `\n${name} is still written, perhaps for something else, in lines such as:\n${rows}`
  );
}

function toSpans(file: string, edits: RenameEdits['edits']) {
  const starts = [0];
  for (const line of linesWithEnds(file)) starts.push(starts.at(-1)! + line.length);
  const toOffset = ({ line, column }: Position) => (starts[line - 1] ?? file.length) + column - 1;
  return edits
    .map(({ start, end, text }) => ({ start: toOffset(start), end: toOffset(end), text }))
    .sort((a, b) => a.start - b.start);
}

function replaceSpans(file: string, spans: ReturnType<typeof toSpans>): string {
  const parts = spans.map(({ start, text }, at) => file.slice(spans[at - 1]?.end, start) + text);
  return parts.join('') + file.slice(spans.at(-1)?.end);
}
