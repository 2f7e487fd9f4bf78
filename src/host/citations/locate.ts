import { joinShown, type Place } from '../../files/paths';
import type { Reader } from '../../files/types';
import type { LineRange } from './claims';

/** Where the paths of an answer are looked for. */
export interface Whereabouts {
  reader: Reader;
  listFiles: () => Promise<Place[]>;
  /** The folder that the conversation analyses, as shown. */
  folder?: string;
}

export function parseCitation(citation: string): { path: string; range?: LineRange } {
  const [, path = citation, first, last] = /^(.*?):(\d+)(?:[-–](\d+))?$/s.exec(citation) ?? [];
  if (!first) return { path };
  return { path, range: { first: +first, last: Math.max(+first, +(last ?? first)) } };
}

/** What a path may mean, likeliest first. Models often leave out its start. */
export async function locate(path: string, where: Whereabouts): Promise<Place[]> {
  const { reader, listFiles, folder = '.' } = where;
  const slashed = path.replaceAll('\\', '/');
  const exact: Place[] = [];
  for (const spelling of new Set([joinShown(folder, slashed), path])) {
    const place = await reader.resolve(spelling).catch(() => undefined);
    if (place && (await reader.stat(place).catch(() => undefined))) exact.push(place);
  }
  if (exact.length > 0 && (folder === '.' || exact.some((it) => isBelow(folder, it)))) return exact;

  const files = await listFiles();
  const findBySuffix = (end: string) => files.filter(({ shown }) => shown.endsWith(end));
  const whole = findBySuffix(`/${slashed.replace(/^\.\//, '')}`);
  // In prose, a path with a space is read only from its last one.
  const matches = whole.length > 0 ? whole : findBySuffix(` ${slashed}`);
  const analysed = matches.filter((place) => isBelow(folder, place));
  if (exact.length > 0) return analysed.length === 1 ? [...analysed, ...exact] : exact;
  return [analysed, matches].find((some) => some.length === 1) ?? [];
}

function isBelow(folder: string, { shown }: Place): boolean {
  return shown.startsWith(`${folder}/`);
}
