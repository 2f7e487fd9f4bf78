import { setImmediate } from 'node:timers/promises';
import * as l10n from '@vscode/l10n';
import { clip } from '../common/clip';
import { splitLines } from '../files/lines';
import { joinShown, placeBelow, type Place } from '../files/paths';
import type { Reader } from '../files/types';
import type { Block, Message } from '../kernel/message';
import { describeFiles, listFirst } from '../map/describe-code';
import { divideFolder } from '../map/divide';
import {
  describeSurvey,
  MAP_CHARS,
  describeFolder,
  type FolderMap,
  type FolderOverview,
} from '../map/folder-map';
import type { MapOptions } from '../map/types';
import { abridge } from '../memory/estimate';

/** A folder with more files than this is shared among analysers. */
export const FAN_OUT_FILES = 500;
export const ANALYSER_STEPS = 10;
const MAX_ANALYSERS = 6;
const MAX_PATHS_NAMED = 40;
const FIRST_READS = 3;
const README_SHARE = 0.08;
const README_CHARS = 20_000;
/** Images, the targets of links, a table of contents, tags, and reStructuredText's directives. */
const DECORATION =
  /\[?!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])(?:\](?:\([^)]*\)|\[[^\]]*\]))?|(?<=\])\(https?:[^)]*\)|^\[[^\]]+\]: .*|^[\s\d.*-]+\[[^\]]*\]\(#.*|<\/?[a-z][^>]*(?:>|$)|^\s*(?:\.\. |:\w+:|\w+=").*/g;
/** About what a line of code takes with its number. */
const LINE_CHARS = 30;

export interface Analysis {
  /** The body of the log's `map` entry. */
  entry: { map: FolderMap; parts?: string[][]; partMaps?: string[] };
  /** The conversation's first message. */
  request: Message;
}

/** Maps a folder, which needs no model, and words the request for one. */
export async function prepareAnalysis(
  reader: Reader,
  folder: Place,
  { contextWindow, ...options }: MapOptions & { contextWindow: number },
): Promise<Analysis> {
  const folderOverview = await describeFolder(reader, folder, options);
  const { map, code, names } = folderOverview;
  await setImmediate();
  const parts = map.files > FAN_OUT_FILES ? divideFolder(names, code, MAX_ANALYSERS) : [];
  const isShared = parts.length > 1;
  // The analysers' reports need room too.
  const budget = Math.min(contextWindow * (isShared ? 0.5 : 1), MAP_CHARS);
  const request = await buildRequest(reader, folder, folderOverview, budget, isShared);
  if (!isShared) return { entry: { map }, request };

  const partMaps: string[] = [];
  for (const part of parts) {
    await setImmediate();
    const own = new Set(part.names);
    partMaps.push(
      describeFiles(
        code,
        map.path,
        budget,
        code.files.filter(({ path }) => own.has(path)),
      ),
    );
  }
  const paths = parts.map((part) => part.paths.map((path) => joinShown(map.path, path)));
  return { entry: { map, parts: paths, partMaps }, request };
}

/** The request is in the user's language, so the answer is too. */
async function buildRequest(
  reader: Reader,
  folder: Place,
  folderOverview: FolderOverview,
  budget: number,
  isShared: boolean,
): Promise<Message> {
  const { map, code, names, unparsed } = folderOverview;
  const read = async (name: string) =>
    (await reader.peek(placeBelow(folder, name)).catch(() => undefined))?.text ?? '';
  const quote = (name: string, text: string) =>
    [
      `${joinShown(map.path, name)}:`,
      ...splitLines(text).map((line, index) => `${index + 1}|${line}`),
    ].join('\n');

  const readme = names.filter((name) => /^readme(\.\w+)?$/i.test(name)).sort()[0];
  const opening = readme
    ? clip(
        `${joinShown(map.path, readme)}:\n${quoteProse(await read(readme))}`,
        budget * README_SHARE,
      )
    : '';
  const room = budget - opening.length;

  // A small project is given whole, which spares the model every step but the answer.
  const own = code.files.filter(({ role }) => role === 'source');
  const mayFit =
    unparsed === 0 && own.reduce((sum, { lines }) => sum + lines * LINE_CHARS, 0) < room;
  const sources = mayFit
    ? (await Promise.all(own.map(async ({ path }) => quote(path, await read(path))))).join('\n\n')
    : '';
  const isWhole = sources !== '' && sources.length < 0.8 * room;
  const bare = () => ({ ...code, files: code.files.map((file) => ({ ...file, symbols: [] })) });
  const overview = isWhole
    ? describeSurvey({ ...folderOverview, code: bare() }, room - sources.length)
    : describeSurvey(folderOverview, room);
  const text = [overview, opening, isWhole && sources].filter(Boolean).join('\n\n');

  const request = l10n.t(
    'Analyze this folder. Read its key files, then report its purpose, its structure, how data flows, the risks, and what you did not read. Cite path:line.',
  );
  const blocks: Block[] = [
    { type: 'text', origin: 'attachment', label: l10n.t('Map of {0}', map.name), text },
    { type: 'text', text: request },
  ];
  // A small model does what it was told last, and otherwise lists the folder again.
  const first = (
    map.code?.readFirst[0] && unparsed < 0.5
      ? map.code.readFirst
      : [...map.entryPoints, ...map.manifests]
  ).slice(0, FIRST_READS);
  if (first[0] && !isShared) {
    const advice = isWhole
      ? 'The source files above are complete, so you have read them. Write the report now, citing their line numbers.'
      : `The map lists the files. First call read_file for ${first.join(', ')}, all in one step, with offset and limit for the parts of a long file that matter. Then write the report.`;
    blocks.push({
      type: 'text',
      origin: 'attachment',
      label: l10n.t('Start at {0}', first[0]),
      text: advice,
    });
  }
  return { role: 'user', blocks };
}

/** A README's numbered lines without its logos and badges, which often fill its first screen. */
function quoteProse(readme: string): string {
  return splitLines(readme.slice(0, README_CHARS))
    .flatMap((line, index) => {
      const words = line.replace(DECORATION, '').trim();
      return /\p{L}/u.test(words) ? `${index + 1}|${words}` : [];
    })
    .join('\n');
}

export function listPaths(paths: string[]): string {
  return listFirst(paths, MAX_PATHS_NAMED);
}

export function describeAnalyserTask(
  paths: string[],
  map: string | undefined,
  words: number,
): string {
  const task = `Analyse ${listPaths(paths)}. Read a few key files. Report purpose, data flow, risks and what you did not read, in at most ${words} words, citing path:line.`;
  return map ? `${task}\n\n${map}` : task;
}

export function mergeReports(reports: string[], tokensEach: number): Message {
  const parts = reports.map((text) => `<report>\n${abridge(text, tokensEach)}\n</report>`);
  const text = `Analysers have each read a part. Merge their reports into one answer.\n${parts.join('\n')}`;
  const label = l10n.t('Reports of {0} analysers', reports.length);
  return { role: 'user', blocks: [{ type: 'text', origin: 'news', label, text }] };
}
