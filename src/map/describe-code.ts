import { clip, linesThatFit } from '../common/clip';
import { joinShown } from '../files/paths';
import { countFiles } from './file-tree';
import type { CodeMap, MappedFile, MapSymbol, SymbolKind } from './types';

const MAX_SIGNATURE = 110;
const MAX_PACKAGES = 15;
const MAX_CYCLES = 3;
const MAX_NAMED = 4;
const MAX_IMPORTS = 3;
/** No budget has room for more. */
const MAX_FILES = 300;
const MAX_SYMBOLS = 100;

/** How much each kind of symbol says about a file. */
const KIND_WEIGHTS: Record<SymbolKind, number> = {
  class: 2,
  interface: 1.5,
  struct: 1.5,
  function: 1.2,
  method: 1,
  enum: 1,
  type: 0.8,
  constructor: 0.7,
  namespace: 0.5,
  macro: 0.5,
  constant: 0.4,
  variable: 0.4,
  property: 0.1,
};

/** What holds for the code as a whole. `folder` is as the tools accept it. */
export function describeFindings(map: CodeMap, folder: string): string[] {
  const skipped = Object.entries(map.skipped).flatMap(([reason, count]) =>
    count ? `${count} ${reason}` : [],
  );
  const cycles = map.cycles.map((cycle) =>
    listFirst(
      cycle.map((path) => joinShown(folder, path)),
      MAX_NAMED,
    ),
  );
  const findings = {
    'Outside dependencies': listFirst(
      map.packages.map(({ name }) => name),
      MAX_PACKAGES,
    ),
    'Files that import each other': listFirst(
      cycles.map((cycle) => `[${cycle}]`),
      MAX_CYCLES,
    ),
    'Files skipped': skipped.join(', '),
    'This map is partial': map.complete ? '' : 'the folder is too large. Map a subfolder for more.',
  };
  return Object.entries(findings).flatMap(([title, text]) => (text ? `${title}: ${text}` : []));
}

/** The files that matter most, each with its main symbols, in at most `budget` characters. */
export function describeFiles(
  map: CodeMap,
  folder: string,
  budget: number,
  files = map.files,
): string {
  const heading =
    'Source files, most central first, with the line and signature of their main symbols:';
  const footing = (count: number) =>
    `[${countFiles(count)} not shown. Use analyze_code: map for a folder, outline for a file.]`;
  const users = new Map<string, number>();
  for (const { uses, role } of map.files) {
    if (role === 'source') for (const path of uses) users.set(path, (users.get(path) ?? 0) + 1);
  }
  const places = new Map(map.files.map(({ path }, index) => [path, index]));

  // Each row is worth less than the one before it in its file, so the budget is spread over files.
  const listings = files.slice(0, MAX_FILES).map((file) => {
    const main = file.imports.toSorted((a, b) => places.get(a)! - places.get(b)!);
    const title = describeFile(file, folder, users.get(file.path), main);
    const rows = orderSymbols(file).map((symbol, index) => ({
      text: `${symbol.parent ? '  ' : ' '}${symbol.line} ${describeSymbol(symbol, file)}`,
      line: symbol.line,
      worth: file.rank ** 1.5 / (index + 1),
    }));
    return [{ text: title, line: 0, worth: file.rank ** 1.5 }, ...rows];
  });
  const wanted = listings.flat().sort((a, b) => b.worth - a.worth);
  const room = budget - heading.length - footing(files.length).length - 2;
  const chosen = new Set(
    wanted.slice(
      0,
      linesThatFit(
        wanted.map(({ text }) => text),
        room,
      ).length,
    ),
  );
  const shown = listings
    .map((rows) => rows.filter((row) => chosen.has(row)).sort((a, b) => a.line - b.line))
    .filter((rows) => rows.length > 0);
  if (shown.length === 0) return '';
  const rest = files.length - shown.length;
  return [
    heading,
    ...shown.flat().map(({ text }) => text),
    ...(rest > 0 ? [footing(rest)] : []),
  ].join('\n');
}

function describeFile(
  file: MappedFile,
  folder: string,
  users: number | undefined,
  imports: string[],
): string {
  // A Go import loads every file of a folder.
  const names = imports.map((path) => (file.language === 'Go' ? path.replace(/[^/]*$/, '') : path));
  const beside = file.path.replace(/[^/]*$/, '');
  const shortNames = [...new Set(names)].map((path) =>
    path.startsWith(beside)
      ? `./${path.slice(beside.length)}`
      : joinShown(folder, path) || 'the top package',
  );
  const facts = [
    file.role !== 'source' && file.role,
    `${file.lines} lines`,
    users && `${file.language === 'Go' ? 'used' : 'imported'} by ${users}`,
    imports.length > 0 && `imports ${listFirst(shortNames, MAX_IMPORTS)}`,
  ];
  return `${joinShown(folder, file.path)} (${facts.filter(Boolean).join('; ')})`;
}

/** A member that is written outside its owner says whose it is, unless its signature does. */
function describeSymbol({ signature, parent, line }: MapSymbol, { symbols }: MappedFile): string {
  const isClear =
    !parent ||
    signature.includes(parent) ||
    symbols.some(
      ({ name, startLine, endLine }) => name === parent && startLine <= line && line <= endLine,
    );
  return clip(isClear ? signature : `${parent}: ${signature}`, MAX_SIGNATURE);
}

/** What other files use comes first, then what is large. An owner comes before its members. */
function orderSymbols({ symbols, usedNames }: MappedFile): MapSymbol[] {
  const weigh = ({ name, kind, startLine, endLine, docLines = 0, ...symbol }: MapSymbol) => {
    const use = usedNames.indexOf(name);
    const fame = use < 0 ? (symbol.private ? 0.5 : 1) : 2 + 4 / (use + 1);
    return KIND_WEIGHTS[kind] * fame * Math.log2(2 + endLine - startLine - docLines);
  };
  const heaviest = symbols
    .map((symbol) => ({ symbol, weight: weigh(symbol) }))
    .sort((a, b) => b.weight - a.weight);
  const ordered = new Map<string, MapSymbol>();
  for (const { symbol } of heaviest.slice(0, MAX_SYMBOLS)) {
    const owner = symbol.parent && symbols.find(({ name }) => name === symbol.parent);
    // One of a set of overloads stands for all.
    for (const each of owner ? [owner, symbol] : [symbol]) {
      const key = `${each.parent} ${each.name}`;
      if (!ordered.has(key)) ordered.set(key, each);
    }
  }
  return [...ordered.values()];
}

export function listFirst(items: readonly string[], most: number): string {
  const more = items.length - most;
  return items.slice(0, most).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
