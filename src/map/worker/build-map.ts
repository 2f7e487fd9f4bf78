import { getLanguage, isEntryPoint } from '../../files/file-kinds';
import type { ParsedFile } from '../languages/language';
import { append, getName as getBaseName, getParent } from '../languages/codebase';
import type { Dependents } from '../messages';
import type { CodeMap, MappedFile } from '../types';
import { buildGraph, findCycles, type Vertex } from './graph';
import { rankFiles } from './rank';
import type { Loaded } from './sources';

const MAX_ENTRY_POINTS = 12;
const MAX_USED_NAMES = 20;

const getName = ({ source }: Vertex) => source.name;

export function buildMap({ project, skipped, complete }: Loaded): CodeMap {
  const graph = buildGraph(project);
  const entryPoints = findEntryPoints(graph);
  const ranks = rankFiles(graph, new Set(entryPoints));
  const byRank = (a: Vertex, b: Vertex) => ranks[b.index]! - ranks[a.index]! || a.index - b.index;
  const getDepth = (vertex: Vertex) => vertex.source.name.split('/').length;
  return {
    files: graph.toSorted(byRank).map((vertex) => describeFile(vertex, ranks[vertex.index]!)),
    entryPoints: entryPoints
      .sort((a, b) => getDepth(a) - getDepth(b) || byRank(a, b))
      .slice(0, MAX_ENTRY_POINTS)
      .map(getName),
    cycles: findCycles(graph).map((cycle) => cycle.sort(byRank).map(getName)),
    packages: countPackages(graph),
    skipped,
    complete,
  };
}

export function traceDependents({ project, complete }: Loaded, targets: string[]): Dependents {
  const graph = buildGraph(project);
  const users = new Map<Vertex, Vertex[]>();
  for (const vertex of graph) for (const to of vertex.edges.keys()) append(users, to, vertex);
  const names = new Set(targets);
  const starts = graph.filter((vertex) => names.has(getName(vertex)));
  const direct = [...new Set(starts.flatMap((vertex) => users.get(vertex) ?? []))].filter(
    (vertex) => !names.has(getName(vertex)),
  );
  const reached = new Set([...starts, ...direct]);
  for (const vertex of reached) for (const user of users.get(vertex) ?? []) reached.add(user);
  const ranks = rankFiles(graph, new Set());
  return {
    direct: direct.sort((a, b) => ranks[b.index]! - ranks[a.index]!).map(getName),
    indirect: reached.size - direct.length - starts.length,
    complete: complete && starts.length === names.size,
  };
}

/** What manifests name and programs that nothing imports. Failing those, files with the usual names. */
function findEntryPoints(graph: Vertex[]): Vertex[] {
  const own = graph.filter(({ source }) => source.role === 'source');
  const imported = new Set<Vertex>();
  for (const { edges } of own) edges.forEach(({ isImport }, to) => isImport && imported.add(to));
  // Beside a declared entry point, a file that can be run is mostly a module with a demonstration.
  const served = new Set(
    own.filter((vertex) => vertex.isDeclaredEntry).map(({ source }) => getParent(source.path)),
  );
  const isProgram = ({ isMain, path }: ParsedFile) =>
    isMain && (isEntryPoint(getBaseName(path)) || !served.has(getParent(path)));
  const found = own.filter(
    (vertex) => vertex.isDeclaredEntry || (isProgram(vertex.source) && !imported.has(vertex)),
  );
  return found.length > 0
    ? found
    : own.filter((vertex) => !imported.has(vertex) && isEntryPoint(getName(vertex)));
}

function describeFile({ source, edges, packages, uses }: Vertex, rank: number): MappedFile {
  const { name: path, role, lines, symbols } = source;
  const imports: string[] = [];
  const used: string[] = [];
  for (const [to, { isImport, isUsed }] of edges) {
    if (isImport) imports.push(getName(to));
    if (isUsed) used.push(getName(to));
  }
  return {
    path,
    language: getLanguage(path),
    role,
    rank,
    lines,
    imports: imports.sort(),
    uses: used.sort(),
    packages: [...packages].sort(),
    symbols,
    usedNames: [...uses.keys()]
      .sort((a, b) => uses.get(b)! - uses.get(a)!)
      .slice(0, MAX_USED_NAMES),
  };
}

function countPackages(graph: Vertex[]): CodeMap['packages'] {
  const counts = new Map<string, number>();
  for (const { source, packages } of graph) {
    if (source.role === 'source')
      for (const name of packages) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return [...counts]
    .map(([name, files]) => ({ name, files }))
    .sort((a, b) => b.files - a.files || (a.name < b.name ? -1 : 1));
}
