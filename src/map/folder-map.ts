import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { clip } from '../common/clip';
import { createPacer } from '../common/pace';
import { getLanguage, isEntryPoint, isManifest, isProgram } from '../files/file-kinds';
import { joinShown, type Place } from '../files/paths';
import type { Reader } from '../files/types';
import { listFiles, mapCode } from './code-map';
import { describeFiles, describeFindings } from './describe-code';
import { buildTree, countFiles, drawTree } from './file-tree';
import { getGrammar } from './grammars';
import { getRole } from './roles';
import type { CodeMap, MapOptions } from './types';

/** What is stored with a conversation, and shown on the map's card. */
export interface FolderMap {
  /** As shown to the user; `.` for a sole root. */
  path: string;
  name: string;
  files: number;
  bytes: number;
  /** Largest first. */
  languages: { name: string; files: number; bytes: number }[];
  /** Paths that the tools accept. */
  manifests: string[];
  entryPoints: string[];
  /** Indented text, cut to a budget. */
  tree: string;
  /** The scan stopped at its limit, so the counts are lower bounds. */
  partial?: true;
  /** Absent if no file is in a language that is parsed, and from the logs of early versions. */
  code?: CodeSummary;
}

/** Paths are as the tools accept them. */
export interface CodeSummary extends Pick<CodeMap, 'skipped' | 'complete'> {
  files: number;
  imports: number;
  readFirst: string[];
  cycles: number;
  packages: string[];
}

export interface FolderOverview {
  map: FolderMap;
  code: CodeMap;
  /** Every file, from the folder. */
  names: string[];
  /** The share of the project's own source files that are in languages that are not parsed. */
  unparsed: number;
}

/** About 3,000 tokens. */
export const MAP_CHARS = 10_500;
const CARD_TREE_CHARS = 6_000;
const MAX_LISTED = 12;
const MAX_READ_FIRST = 6;
/** The least that the tree gets of the text, where all source is parsed. */
const TREE_SHARE = 0.12;

/** A folder's files, and its code as far as that is parsed. */
export async function describeFolder(
  reader: Reader,
  folder: Place,
  options: MapOptions,
): Promise<FolderOverview> {
  const listing = await listFiles(reader, folder, options.signal);
  const { names } = listing;
  const code = await mapCode(reader, folder, options, listing);
  const { languages, manifests, usualStarts, otherSources } = await sortFiles(
    folder,
    names,
    options.signal,
  );
  const show = (paths: string[]) =>
    paths.slice(0, MAX_LISTED).map((name) => joinShown(folder.shown, name));
  const { files, skipped, complete } = code;
  const summary = {
    files: files.length,
    imports: files.reduce((sum, { imports }) => sum + imports.length, 0),
    readFirst: show(listReadFirst(code, MAX_READ_FIRST)),
    cycles: code.cycles.length,
    packages: code.packages.slice(0, MAX_LISTED).map(({ name }) => name),
    skipped,
    complete,
  };
  const map: FolderMap = {
    path: folder.shown,
    name: basename(folder.path),
    files: names.length,
    bytes: languages.reduce((sum, { bytes }) => sum + bytes, 0),
    languages,
    manifests: show(manifests),
    entryPoints: show([...code.entryPoints, ...usualStarts]),
    tree: drawTree(buildTree(names), CARD_TREE_CHARS),
    ...(!listing.complete && { partial: true }),
    ...(names.some(getGrammar) && { code: summary }),
  };
  const own = files.filter(({ role }) => role === 'source').length;
  return { map, code, names, unparsed: otherSources / (otherSources + own || 1) };
}

/** The map as the model reads it, in at most `budget` characters. */
export function describeSurvey(
  { map, code, names, unparsed }: FolderOverview,
  budget: number,
): string {
  const languages = map.languages
    .slice(0, MAX_READ_FIRST)
    .map(({ name, files, bytes }) => `${name} (${countFiles(files)}, ${kilobytes(bytes)})`);
  const size = `${map.partial ? 'at least ' : ''}${countFiles(map.files)}, ${kilobytes(map.bytes)}`;
  const facts = [
    `${map.path === '.' ? 'The workspace' : `The folder ${map.path}`}: ${size}, without ignored and secret files.`,
    `Languages: ${languages.join(', ') || 'none'}`,
    `Manifests: ${map.manifests.slice(0, MAX_READ_FIRST).join(', ') || 'none'}`,
    `Likely entry points: ${map.entryPoints.join(', ') || 'none'}`,
    ...describeFindings(code, map.path),
  ].map((line) => clip(line, budget / 12));
  const head = [
    ...facts,
    map.path === '.' ? 'Tree:' : `Tree (start each path with ${map.path}/):`,
  ].join('\n');
  const room = budget - head.length - 2;
  // Code in another language has only the tree to show for it.
  const files = describeFiles(code, map.path, room * (1 - Math.max(unparsed, TREE_SHARE)));
  const tree = drawTree(buildTree(names), Math.min(room - files.length, CARD_TREE_CHARS));
  return [head, tree || '(empty)', files].filter(Boolean).join('\n');
}

function listReadFirst({ files }: CodeMap, most: number): string[] {
  const own = files.filter(({ role }) => role === 'source');
  return (own.length > 0 ? own : files).slice(0, most).map(({ path }) => path);
}

/** Asks for sizes synchronously, which is several times faster, in slices that stall nothing. */
async function sortFiles(folder: Place, names: string[], signal: AbortSignal) {
  const languages = new Map<string, FolderMap['languages'][number]>();
  const manifests: string[] = [];
  const usualStarts: string[] = [];
  let otherSources = 0;
  const pace = createPacer(signal);
  for (const path of names) {
    await pace();
    const name = getLanguage(path);
    const language = languages.get(name) ?? { name, files: 0, bytes: 0 };
    language.files++;
    language.bytes += readSize(`${folder.real}/${path}`);
    languages.set(name, language);
    if (isManifest(path) && getRole(path) === 'source') manifests.push(path);
    if (getGrammar(path) || getRole(path) !== 'source') continue;
    if (isEntryPoint(path)) usualStarts.push(path);
    if (isProgram(path)) otherSources++;
  }
  const byDepth = (a: string, b: string) =>
    a.split('/').length - b.split('/').length || a.localeCompare(b);
  return {
    languages: [...languages.values()].sort(
      (a, b) => b.bytes - a.bytes || a.name.localeCompare(b.name),
    ),
    manifests: manifests.sort(byDepth),
    usualStarts: usualStarts.sort(byDepth),
    otherSources,
  };
}

function readSize(path: string): number {
  try {
    return statSync(path).size;
  } catch {
    // Deleted since it was listed, or not ours to look at.
    return 0;
  }
}

function kilobytes(bytes: number): string {
  return `${Math.ceil(bytes / 1024)} KB`;
}
