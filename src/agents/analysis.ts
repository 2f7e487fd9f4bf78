import * as l10n from '@vscode/l10n';
import type { Place } from '../files/paths';
import type { Reader } from '../files/types';
import type { Block, Message } from '../kernel/message';
import { describeMap, divideFolder, mapFolder, type FolderMap } from '../map/folder-map';
import type { MapOptions } from '../map/types';
import { abridge } from '../memory/estimate';

/** A folder with more files than this is shared among analysers. */
export const FAN_OUT_FILES = 500;
export const MAX_ANALYSERS = 6;
export const ANALYSER_STEPS = 10;
const MAX_PATHS_NAMED = 40;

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
  { contextWindow, signal }: MapOptions & { contextWindow: number },
): Promise<Analysis> {
  const map = await mapFolder(reader, folder, {
    treeChars: Math.min(contextWindow / 4, 6_000),
    signal,
  });
  const parts =
    map.files > FAN_OUT_FILES ? await divideFolder(reader, folder, MAX_ANALYSERS, signal) : [];
  const entry = { map, ...(parts.length > 1 && { parts: parts.map(({ paths }) => paths) }) };
  return { entry, request: buildAnalysisRequest(map) };
}

/** The request is in the user's language, so the answer is too. */
export function buildAnalysisRequest(map: FolderMap): Message {
  const request = l10n.t(
    'Analyze this folder. Read its key files, then report its purpose, its structure, how data flows, the risks, and what you did not read. Cite path:line.',
  );
  const label = l10n.t('Map of {0}', map.name);
  const blocks: Block[] = [
    { type: 'text', origin: 'attachment', label, text: describeMap(map) },
    { type: 'text', text: request },
  ];
  // A small model does what it was told last, and otherwise lists the folder again.
  const [path] = [...map.entryPoints, ...map.manifests];
  if (path) {
    const text = `The map lists the files. First call read_file with ${JSON.stringify({ path })}.`;
    blocks.push({ type: 'text', origin: 'attachment', label: l10n.t('Start at {0}', path), text });
  }
  return { role: 'user', blocks };
}

export function listPaths(paths: string[]): string {
  const more = paths.length - MAX_PATHS_NAMED;
  return paths.slice(0, MAX_PATHS_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

export function describeAnalyserTask(paths: string[], words: number): string {
  return `Analyse ${listPaths(paths)}. Read a few key files. Report purpose, data flow, risks and what you did not read, in at most ${words} words, citing path:line.`;
}

export function mergeReports(reports: string[], tokensEach: number): Message {
  const parts = reports.map((text) => `<report>\n${abridge(text, tokensEach)}\n</report>`);
  const text = `Analysers have each read a part. Merge their reports into one answer.\n${parts.join('\n')}`;
  const label = l10n.t('Reports of {0} analysers', reports.length);
  return { role: 'user', blocks: [{ type: 'text', origin: 'news', label, text }] };
}
