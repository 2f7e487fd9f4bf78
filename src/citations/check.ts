import pLimit from 'p-limit';
import { clip } from '../common/clip';
import { splitLines } from '../files/lines';
import { holds, joinShown, type Place } from '../files/paths';
import { resolveAll } from '../files/reader';
import { toShownText } from '../files/text-file';
import { MAX_FILE_BYTES, type Reader } from '../files/types';
import { mapCode } from '../map/code-map';
import { readSymbols } from '../map/source-text';
import type { Check, Claim, PreviewLine, Verdict } from './types';
import { examineClaim } from './claims';
import { locate, splitCitation, type CitationScope } from './locate';

const FILES_AT_ONCE = 4;
const MAX_CANDIDATES = 20;
const MAP_MS = 5_000;
const PREVIEW = { before: 2, lines: 12, chars: 200 };

/** Checks the citations that appear together, and reads each file once for them. */
export async function checkCitations(
  checks: Check[],
  where: CitationScope,
): Promise<Record<number, Verdict>> {
  const checker = new Checker(where);
  const limit = pLimit(FILES_AT_ONCE);
  const verdicts = checks.map(({ id, citation, claim }) =>
    limit(async () => [id, await checker.check(citation, claim)] as const),
  );
  return Object.fromEntries(await Promise.all(verdicts));
}

/** The cited lines with a few round them, or the start of a file that is cited without a line. */
export async function previewCitation(citation: string, reader: Reader): Promise<PreviewLine[]> {
  const { path, range } = splitCitation(citation);
  const lines = await readLines(await reader.resolve(path), reader);
  const from = Math.max(0, (range?.first ?? 1) - 1 - PREVIEW.before);
  return (lines ?? []).slice(from, from + PREVIEW.lines).map((text, i) => ({
    number: from + i + 1,
    text: clip(text, PREVIEW.chars),
    isCited: !!range && range.first <= from + i + 1 && from + i + 1 <= range.last,
  }));
}

/** Undefined for a file that is too large to read at each answer. What is not text has no lines. */
async function readLines(place: Place, reader: Reader): Promise<string[] | undefined> {
  if (((await reader.stat(place))?.size ?? 0) > MAX_FILE_BYTES) return undefined;
  const file = await reader.peek(place).catch(() => undefined);
  return splitLines(toShownText(place, file?.text ?? ''));
}

class Checker {
  private readonly locate = remember((path: string) => locate(path, this.where), String);
  private readonly readLines = remember(
    (place: Place) => readLines(place, this.where.reader),
    real,
  );
  private readonly readSymbols = remember(async (place: Place) => {
    const text = (await this.readLines(place))?.join('\n') ?? '';
    return readSymbols(place.shown, text).catch(() => undefined);
  }, real);
  private readonly mapFolder = remember((folder: Place) => {
    const signal = AbortSignal.timeout(MAP_MS);
    return mapCode(this.where.reader, folder, { signal }).catch(() => undefined);
  }, real);

  constructor(private readonly where: CitationScope) {}

  /** A path that can mean two files holds if it does for either. */
  async check(citation: string, claim?: Claim): Promise<Verdict> {
    const { places, areEquallyLikely } = await this.locate(splitCitation(citation).path);
    if (areEquallyLikely) return this.checkAmong(places, citation, claim);
    let verdict: Verdict = { kind: 'notFound' };
    for (const place of places) {
      const found = await this.checkFile(place, citation, claim);
      if (found.kind === 'holds') return found;
      if (verdict.kind === 'notFound') verdict = found;
    }
    return verdict;
  }

  /** Of the files whose paths end alike, the line and the name may leave only one. */
  private async checkAmong(places: Place[], citation: string, claim?: Claim): Promise<Verdict> {
    if (places.length > MAX_CANDIDATES) return { kind: 'ambiguous' };
    const { range } = splitCitation(citation);
    const [declaring, longEnough]: [Place[], Place[]] = [[], []];
    for (const place of places) {
      const symbols = claim && (await this.readSymbols(place));
      const lines = range && (await this.readLines(place));
      if (symbols?.some(({ name }) => name === claim?.name)) declaring.push(place);
      if (!lines || range.first <= lines.length) longEnough.push(place);
    }
    const holding: Verdict[] = [];
    for (const place of longEnough) {
      const verdict = await this.checkFile(place, citation, claim);
      if (verdict.kind === 'holds' && declaring.includes(place)) return verdict;
      if (verdict.kind === 'holds') holding.push(verdict);
    }
    if (holding[0]) return holding[1] ? { kind: 'ambiguous' } : holding[0];
    const meant = declaring[0] ?? longEnough[0];
    return meant ? this.checkFile(meant, citation, claim) : { kind: 'notFound' };
  }

  private async checkFile(place: Place, citation: string, claim?: Claim): Promise<Verdict> {
    const { path, range } = splitCitation(citation);
    const target = place.shown + citation.slice(path.length);
    const lines = range && (await this.readLines(place));
    if (!lines) return { kind: 'holds', target };
    const exists = range.first >= 1 && range.first <= lines.length;
    if (!claim) return exists ? { kind: 'holds', target } : { kind: 'notFound' };

    const symbols = await this.readSymbols(place);
    if (!exists) {
      const line = symbols?.find(({ name }) => name === claim.name)?.line;
      return line ? { kind: 'notHere', instead: `${place.shown}:${line}` } : { kind: 'notFound' };
    }
    const result = examineClaim({ path: place.shown, lines, symbols }, range, claim);
    switch (result.kind) {
      case 'holds':
        return { kind: 'holds', target };
      case 'misplaced':
        return { kind: 'notHere', target, instead: `${place.shown}:${result.line}` };
      case 'lacking': {
        const instead = await this.findDeclaration(claim.name, place);
        const isWrong = instead !== undefined || result.isSurelySymbol;
        return isWrong ? { kind: 'notHere', target, instead } : { kind: 'holds', target };
      }
    }
  }

  /** The declaration in a file that the cited one imports, else in the file that ranks highest. */
  private async findDeclaration(name: string, cited: Place): Promise<string | undefined> {
    const { reader, folder } = this.where;
    const analysed = folder ? await resolveAll(reader, folder).catch(() => []) : [];
    const mapped = [...analysed, ...(await resolveAll(reader))].find((it) => holds(it, cited));
    const files = mapped && (await this.mapFolder(mapped))?.files;
    if (!files) return undefined;
    const imports = files.find(
      ({ path }) => joinShown(mapped.shown, path) === cited.shown,
    )?.imports;
    const found = files.flatMap(({ path, symbols }) => {
      const symbol = symbols.find((it) => it.name === name && it.kind !== 'property');
      return symbol ? { path, line: symbol.line } : [];
    });
    const best = found.find(({ path }) => imports?.includes(path)) ?? found[0];
    return best && `${joinShown(mapped.shown, best.path)}:${best.line}`;
  }
}

function real(place: Place): string {
  return place.real;
}

function remember<Input, Output>(
  compute: (input: Input) => Output,
  identify: (input: Input) => string,
): (input: Input) => Output {
  const known = new Map<string, Output>();
  return (input) => {
    const key = identify(input);
    if (!known.has(key)) known.set(key, compute(input));
    return known.get(key)!;
  };
}
