import * as z from 'zod/mini';
import { clip, head } from '../../common/clip';
import { escapeRegExp } from '../../common/escapes';
import { detectEol, splitLines, toLf } from '../../files/lines';
import { describeDifference, foldLookAlikes } from '../../files/look-alike';
import { describeCells, isNotebook, parseCells } from '../../files/notebook';
import type { Place } from '../../files/paths';
import type { Reader } from '../../files/types';
import type { FileToolContext } from '../context';
import { defineInput } from '../define-tool';
import { missingFile } from '../read/missing-file';
import { sampleMatches } from '../read/search';
import type { EditDefinition, EditPlanner } from './batch';
import { replaceCellSources } from './cell-source';
import { hasCellHeader, replaceCells } from './cells';
import {
  exactMatches,
  indentedMatches,
  lookAlikeMatches,
  nearest,
  replaced,
  type TextMatch,
} from './match-text';

const MAX_LISTED_MATCHES = 20;
const MAX_NEAREST_LINE_CHARS = 500;
const MAX_SOUGHT_CHARS = 200;
const MAX_QUOTED_FILE_CHARS = 1000;
/** Matches `12|code` as `read_file` shows it, but not `12|34|`, which may be a table's row. */
const NUMBERED = /^\d+\|(?!\d+\|)/;

interface Replacement {
  old_text: string;
  new_text: string;
  replace_all?: boolean;
}

/** A text in which to look: a whole file, or one cell of a notebook. */
interface Part {
  text: string;
  /** Goes before a line number. */
  label: string;
}

export function defineEditFile(context: FileToolContext): EditDefinition {
  const { schema, parse } = defineInput({
    input: {
      path: z.string(),
      old_text: z.string(),
      new_text: z.string(),
      replace_all: z.optional(z.boolean()),
    },
    example: { path: 'src/app.ts', old_text: 'const limit = 1;', new_text: 'const limit = 2;' },
  });
  return {
    description: 'Replace text in a file. old_text must match once, unless replace_all.',
    schema,
    parse: (input) => planEdit(context, parse(input)),
  };
}

function planEdit(
  context: FileToolContext,
  { path, ...edit }: Replacement & { path: string },
): EditPlanner {
  return async (workspace, read) => {
    const place = await workspace.resolve(path);
    const before = await read(place);
    if (!before) {
      const { message } = await missingFile(workspace, place, workspace.signal);
      throw new Error(message + (await whereElse(workspace, edit, workspace.signal)));
    }
    const eol = detectEol(before.text) ? undefined : workspace.getDefaultEol(place);
    const text = editText(place, before.text, edit, context);
    const after = eol ? toLf(text).replaceAll('\n', eol) : text;
    if (after === before.text) throw new Error('Nothing to do: the file already reads that way.');
    return { place, before, after };
  };
}

function editText(place: Place, text: string, edit: Replacement, context: FileToolContext): string {
  if (edit.old_text === '') {
    if (text.trim() === '') return edit.new_text;
    throw new Error('old_text is empty. To insert, quote a nearby line and repeat it in new_text.');
  }
  const editWhole = (whole: string) => edited([{ text: whole, label: '' }], edit, context).get(0)!;
  const cells = isNotebook(place.path) ? parseCells(text) : undefined;
  if (!cells) return editWhole(text);
  if (hasCellHeader(edit.old_text) || hasCellHeader(edit.new_text))
    return replaceCells(text, cells, editWhole(describeCells(cells)));
  const parts = cells.map(({ source }, at) => ({ text: source, label: `cell ${at + 1} ` }));
  return replaceCellSources(text, edited(parts, edit, context));
}

/** Looks for `old_text` in other files, since a model often has the text right and the path wrong. */
async function whereElse(
  reader: Reader,
  { old_text }: Replacement,
  signal: AbortSignal,
): Promise<string> {
  const lines = splitLines(old_text).map((line) => head(line.trim(), MAX_SOUGHT_CHARS));
  const [longest] = lines.sort((a, b) => b.length - a.length);
  // Only with no old text: otherwise a model takes the hint and creates the wrong file.
  if (!longest) return ' To create it, use write_file.';
  const row = await sampleMatches(reader, escapeRegExp(longest), signal).catch(() => '');
  return row ? `\nIf you mean this text, call again with its path:\n${row}` : '';
}

/** The new text of each part that changes, by index. */
function edited(parts: Part[], edit: Replacement, context: FileToolContext): Map<number, string> {
  const find = (matcher: typeof exactMatches) =>
    parts.map(({ text }) => matcher(text, edit.old_text, edit.new_text));
  const exact = find(exactMatches);
  const isExact = exact.some((matches) => matches.length > 0);
  const alike = isExact ? exact : find(lookAlikeMatches);
  const found = alike.some((matches) => matches.length > 0) ? alike : find(indentedMatches);
  const count = found.reduce((sum, matches) => sum + matches.length, 0);
  const unnumbered = count === 0 && withoutLineNumbers(edit);
  if (unnumbered) return edited(parts, unnumbered, context);
  if (count === 0) throw new Error(clip(describeMiss(parts, edit), context.maxResultChars));
  if (count > 1 && !(isExact && edit.replace_all)) {
    const cure = isExact ? 'or set replace_all' : 'with their exact indentation';
    throw new Error(
      `old_text matches ${count} times: ${describePlaces(parts, found)}. Quote more lines, ${cure}.`,
    );
  }
  return new Map(
    found.flatMap((matches, at) =>
      matches.length > 0 ? [[at, replaced(parts[at]!.text, matches)]] : [],
    ),
  );
}

/** For an edit that was copied from `read_file` together with its line numbers. */
function withoutLineNumbers(edit: Replacement): Replacement | undefined {
  if (!splitLines(edit.old_text).every((line) => NUMBERED.test(line))) return undefined;
  const plain = (text: string) => (NUMBERED.test(text) ? text.replace(/^\d+\|/gm, '') : text);
  const old_text = plain(edit.old_text);
  const new_text = plain(edit.new_text);
  return old_text.trim() ? { ...edit, old_text, new_text } : undefined;
}

function describePlaces(parts: Part[], found: TextMatch[][]): string {
  const places = found.flatMap((matches, at) =>
    matches.map(({ line }) => `${parts[at]!.label}line ${line}`),
  );
  return [...new Set(places)].slice(0, MAX_LISTED_MATCHES).join(', ');
}

function describeMiss(parts: Part[], { old_text }: Replacement): string {
  const [best] = parts
    .map(({ text, label }) => ({ label, ...nearest(text, old_text) }))
    .sort((a, b) => b.score - a.score);
  if (!best?.score) {
    const whole = parts.map(({ text }) => text).join('\n');
    const isShort = whole.trim() && whole.length <= MAX_QUOTED_FILE_CHARS;
    const cure = isShort ? `Copy it from the file's text:\n${whole}` : 'Read the file again.';
    return `old_text is not in the file, nor anything like it. ${cure}`;
  }
  const lines = best.lines.map((line) => clip(line, MAX_NEAREST_LINE_CHARS)).join('\n');
  const real = best.lines.join('\n');
  const isLookAlike = foldLookAlikes(real).includes(foldLookAlikes(toLf(old_text).trim()));
  const cause = isLookAlike ? ` It has ${describeDifference(old_text, real)}.` : '';
  return `old_text is not in the file.${cause} Copy it from the nearest text, from ${best.label}line ${best.line}:\n${lines}`;
}
