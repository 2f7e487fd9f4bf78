import type { CodeSymbol } from '../../files/language-service';
import type { Place } from '../../files/paths';
import type { Reader } from '../../files/types';
import { readSymbols } from '../../map/source-text';
import type { MapSymbol } from '../../map/types';

/** A file's declarations from `fromLine` on. The parser comes first: it has signatures, and is never starting. */
export async function listOutline(
  reader: Reader,
  file: Place,
  fromLine: number,
  signal: AbortSignal,
): Promise<string[]> {
  const parsed = await readSymbols(file.path, (await reader.peek(file))?.text ?? '', signal);
  if (parsed?.length) return describeParsed(parsed.filter(({ endLine }) => endLine >= fromLine));
  return describeServed((await reader.language.outline(file)) ?? [], fromLine, '');
}

function describeParsed(symbols: MapSymbol[]): string[] {
  const rows: string[] = [];
  const owners: string[] = [];
  for (const symbol of symbols) {
    const { name, parent, signature } = symbol;
    owners.length = parent ? owners.lastIndexOf(parent) + 1 : 0;
    if (parent && owners.length === 0) {
      // Members can be written apart from their type, as in Go, Rust and C++.
      rows.push(`${parent}:`);
      owners.push(parent);
    }
    rows.push(`${'  '.repeat(owners.length)}${signature} ${describeLines(symbol)}`);
    if (symbol.kind !== 'constructor') owners.push(name);
  }
  return rows;
}

function describeServed(symbols: CodeSymbol[], fromLine: number, indent: string): string[] {
  return symbols
    .filter(({ endLine }) => endLine >= fromLine)
    .sort((a, b) => a.startLine - b.startLine)
    .flatMap((symbol) => [
      `${indent}${symbol.kind} ${symbol.name} ${describeLines(symbol)}`,
      // What is inside a function, or a name for one, is detail, which would bury the outline.
      ...(/function|method|constructor|variable|constant/.test(symbol.kind)
        ? []
        : describeServed(symbol.children, fromLine, `${indent}  `)),
    ]);
}

function describeLines({ startLine, endLine }: { startLine: number; endLine: number }): string {
  return endLine > startLine ? `${startLine}-${endLine}` : `${startLine}`;
}
