import { createPacer } from '../common/pace';
import type { CodeMap, MappedFile, MapSymbol } from '../map/types';
import type { Diagram, DiagramFile, DiagramSymbol, SymbolQuery } from '../protocol/diagram';

const MAX_SYMBOLS_OF_FILE = 500;
const MAX_MATCHES = 30;
const SYMBOLS_OF_EACH_FILE = 3;

/** What the page needs of a map. */
export async function toDiagram(name: string, map: CodeMap, signal: AbortSignal): Promise<Diagram> {
  const places = new Map(map.files.map(({ path }, i) => [path, i]));
  const pace = createPacer(signal);
  const files: DiagramFile[] = [];
  for (const { path, language, role, rank, lines, packages, uses: used } of map.files) {
    await pace();
    const uses = used.flatMap((to) => places.get(to) ?? []);
    files.push({ path, language, role, rank, lines, packages, uses });
  }
  return { ...map, name, files };
}

/** All the symbols of one file, the main ones of several, or those whose name holds a text. */
export async function findSymbols(
  files: MappedFile[],
  query: SymbolQuery,
): Promise<DiagramSymbol[]> {
  if ('text' in query) return searchSymbols(files, query.text.toLowerCase());
  const chosen = files.filter(({ path }) => query.paths.includes(path));
  return chosen.flatMap((file) =>
    (chosen.length > 1 ? selectMain(file) : file.symbols.slice(0, MAX_SYMBOLS_OF_FILE)).map(
      (symbol) => ({ ...symbol, path: file.path }),
    ),
  );
}

/** Those that other files use most, and then the longest. */
function selectMain({ symbols, usedNames }: MappedFile): MapSymbol[] {
  const place = ({ name }: MapSymbol) =>
    usedNames.includes(name) ? usedNames.indexOf(name) : usedNames.length;
  const measure = ({ startLine, endLine }: MapSymbol) => endLine - startLine;
  return symbols
    .filter((symbol) => !symbol.parent && !symbol.private)
    .sort((a, b) => place(a) - place(b) || measure(b) - measure(a))
    .slice(0, SYMBOLS_OF_EACH_FILE);
}

/** Whole names first, then by the rank of the file. */
async function searchSymbols(files: MappedFile[], text: string): Promise<DiagramSymbol[]> {
  const pace = createPacer(new AbortController().signal);
  const whole: DiagramSymbol[] = [];
  const partial: DiagramSymbol[] = [];
  for (const { path, symbols } of files) {
    await pace();
    for (const symbol of symbols) {
      const name = symbol.name.toLowerCase();
      const list = name === text ? whole : partial;
      if (list.length < MAX_MATCHES && name.includes(text)) list.push({ ...symbol, path });
    }
  }
  return [...whole, ...partial].slice(0, MAX_MATCHES);
}
