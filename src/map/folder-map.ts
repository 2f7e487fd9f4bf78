import { statSync } from 'node:fs';
import { basename, posix } from 'node:path';
import { parse } from 'jsonc-parser';
import { createPacer } from '../common/pace';
import { getLanguage, isEntryPoint, isInstalled, isManifest } from '../files/file-kinds';
import { joinShown, placeBelow, type Place } from '../files/paths';
import type { Reader } from '../files/types';
import { buildTree, countFiles, divideTree, drawTree, type Part } from './file-tree';
import type { CodeMap } from './types';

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
  /** Absent if no file is in a language that is parsed, and from logs written before there was one. */
  code?: CodeSummary;
}

/** The little of a `CodeMap` that is stored with a conversation. Paths are as the tools accept them. */
export interface CodeSummary extends Pick<CodeMap, 'skipped' | 'complete'> {
  files: number;
  imports: number;
  readFirst: string[];
  cycles: number;
  packages: string[];
}

/** The scan stops here. */
const MAX_MAPPED_FILES = 200_000;
const MAX_LISTED = 12;

export interface MapOptions {
  treeChars: number;
  signal: AbortSignal;
}

/** A folder's shape, worked out from names and sizes alone. */
export async function mapFolder(
  reader: Reader,
  folder: Place,
  { treeChars, signal }: MapOptions,
): Promise<FolderMap> {
  const { files, names, partial } = await scan(reader, folder, signal);
  const languages = await measureLanguages(files, signal);
  const shallowest = (isWanted: (name: string) => boolean) =>
    names
      .filter(isWanted)
      .sort((a, b) => a.split('/').length - b.split('/').length || a.localeCompare(b))
      .slice(0, MAX_LISTED)
      .map((name) => joinShown(folder.shown, name));
  const declared = await declaredEntryPoints(reader, folder, names);
  return {
    path: folder.shown,
    name: basename(folder.path),
    files: files.length,
    bytes: languages.reduce((sum, { bytes }) => sum + bytes, 0),
    languages,
    manifests: shallowest(isManifest),
    entryPoints: [...new Set([...declared, ...shallowest(isEntryPoint)])].slice(0, MAX_LISTED),
    tree: drawTree(buildTree(names), treeChars),
    ...(partial && { partial }),
  };
}

/** The map as the model reads it. */
export function describeMap(map: FolderMap): string {
  const languages = map.languages
    .slice(0, MAX_LISTED)
    .map(({ name, files, bytes }) => `${name} (${countFiles(files)}, ${kilobytes(bytes)})`);
  const size = `${map.partial ? 'at least ' : ''}${countFiles(map.files)}, ${kilobytes(map.bytes)}`;
  return [
    `${map.path === '.' ? 'The workspace' : `The folder ${map.path}`}: ${size}, without ignored and secret files.`,
    `Languages: ${languages.join(', ') || 'none'}`,
    `Manifests: ${map.manifests.join(', ') || 'none'}`,
    `Likely entry points: ${map.entryPoints.join(', ') || 'none'}`,
    map.path === '.' ? 'Tree:' : `Tree (start each path with ${map.path}/):`,
    map.tree || '(empty)',
  ].join('\n');
}

/** Divides a folder among at most `max` readers. Each file is under exactly one of the paths. */
export async function divideFolder(
  reader: Reader,
  folder: Place,
  max: number,
  signal: AbortSignal,
): Promise<Part[]> {
  const { names } = await scan(reader, folder, signal);
  return divideTree(buildTree(names), folder.shown, max);
}

async function scan(reader: Reader, folder: Place, signal: AbortSignal) {
  if (!(await reader.stat(folder))?.isFolder) throw new Error(`${folder.shown} is not a folder.`);
  const prefix = folder.shown === '.' ? 0 : folder.shown.length + 1;
  const files: Place[] = [];
  const names: string[] = [];
  for await (const file of reader.files(folder, signal)) {
    const name = file.shown.slice(prefix);
    if (isInstalled(name)) continue;
    if (files.length === MAX_MAPPED_FILES) return { files, names, partial: true as const };
    files.push(file);
    names.push(name);
  }
  return { files, names };
}

/** Asks for sizes synchronously, which is several times faster, in slices that stall nothing. */
async function measureLanguages(files: Place[], signal: AbortSignal) {
  const languages = new Map<string, FolderMap['languages'][number]>();
  const pace = createPacer(signal);
  for (const { real, shown } of files) {
    await pace();
    const name = getLanguage(shown);
    const language = languages.get(name) ?? { name, files: 0, bytes: 0 };
    language.files++;
    language.bytes += readSize(real);
    languages.set(name, language);
  }
  return [...languages.values()].sort((a, b) => b.bytes - a.bytes || a.name.localeCompare(b.name));
}

function readSize(path: string): number {
  try {
    return statSync(path).size;
  } catch {
    // Deleted since it was listed, or not ours to look at.
    return 0;
  }
}

/** The files that package.json names as ways in, if they are there. */
async function declaredEntryPoints(reader: Reader, folder: Place, names: string[]) {
  if (!names.includes('package.json')) return [];
  const file = await reader.peek(placeBelow(folder, 'package.json')).catch(() => undefined);
  const manifest = Object(parse(file?.text ?? '')) as Record<string, unknown>;
  const strings = (value: unknown): string[] =>
    typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(strings);
  const existing = new Set(names);
  return strings([manifest.main, manifest.bin, manifest.module, manifest.exports])
    .map((name) => posix.normalize(name))
    .filter((name) => existing.has(name) && !/\.(json|d\.[cm]?ts)$/.test(name))
    .map((name) => joinShown(folder.shown, name));
}

function kilobytes(bytes: number): string {
  return `${Math.ceil(bytes / 1024)} KB`;
}
