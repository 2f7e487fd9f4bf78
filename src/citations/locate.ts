import { joinShown, type Place } from '../files/paths';
import type { Reader } from '../files/types';
import type { LineRange } from './claims';

/** What stands for the start of a path, as in `…/a.ts`, `/src/a.ts` and `@/lib/a.ts`. */
const STAND_IN = /^(?:(?:\.|\.{3}|@)?\/|@)/;

/** Where the paths of an answer are looked for. */
export interface CitationScope {
  reader: Reader;
  listFiles: () => Promise<Place[]>;
  /** The folder that the conversation analyses, as shown. */
  folder?: string;
}

export function splitCitation(citation: string): { path: string; range?: LineRange } {
  const [, path = citation, first, last] = /^(.*?):(\d+)(?:[-–](\d+))?$/s.exec(citation) ?? [];
  if (!first) return { path };
  return { path, range: { first: +first, last: Math.max(+first, +(last ?? first)) } };
}

/** What a path may mean. Models often leave out its start. */
export interface Candidates {
  places: Place[];
  /** If not, the likeliest comes first. */
  areEquallyLikely?: true;
}

export async function locate(path: string, where: CitationScope): Promise<Candidates> {
  const { reader, listFiles, folder = '.' } = where;
  const slashed = path.replaceAll('\\', '/');
  const exact: Place[] = [];
  for (const spelling of new Set([joinShown(folder, slashed), path])) {
    const place = await reader.resolve(spelling).catch(() => undefined);
    if (place && (await reader.stat(place).catch(() => undefined))) exact.push(place);
  }
  if (exact[0] && (folder === '.' || exact.some((it) => isBelow(folder, it)))) {
    return { places: exact };
  }

  const short = slashed.replace(STAND_IN, '');
  const fileName = short.slice(short.lastIndexOf('/') + 1);
  const files = (await listFiles()).filter(({ shown }) => shown.endsWith(fileName));
  const { name: root } = reader.roots.find(({ name }) => short.startsWith(`${name}/`)) ?? {};
  // In prose, a path with a space is read only from its last one.
  const endings = [`/${short}`, ` ${short}`, ...(root ? [short.slice(root.length)] : [])];
  let matches: Place[] = [];
  for (const ending of endings) {
    if (!matches[0]) matches = files.filter(({ shown }) => `/${shown}`.endsWith(ending));
  }
  const analysed = matches.filter((place) => isBelow(folder, place));
  if (exact[0]) return { places: analysed.length === 1 ? [...analysed, ...exact] : exact };
  const places = analysed[0] ? analysed : matches;
  return { places, ...(places[1] && { areEquallyLikely: true }) };
}

function isBelow(folder: string, { shown }: Place): boolean {
  return shown.startsWith(`${folder}/`);
}
