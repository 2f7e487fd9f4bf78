import { getGrammar } from '../grammars';
import type { Links, ParsedFile } from '../languages/language';
import { append, type Codebase } from '../languages/codebase';
import { LANGUAGES, type Language } from '../languages/table';

export interface Edge {
  /** False if the files only share a package. */
  isImport: boolean;
  /** The target is loaded along with the file. */
  isEager: boolean;
  /** False if the target only comes with its Go package. */
  isUsed: boolean;
  /** How many names are taken from the target. */
  names: number;
}

export interface Vertex {
  source: ParsedFile;
  /** Its place in the graph's list. */
  index: number;
  edges: Map<Vertex, Edge>;
  packages: Set<string>;
  /** How often other files take each name from it. */
  uses: Map<string, number>;
  /** A manifest names it as a way in. */
  isDeclaredEntry: boolean;
}

/** Resolves the imports of every source. */
export function buildGraph(project: Codebase): Vertex[] {
  const vertices = new Map<string, Vertex>();
  const byLanguage = new Map<Language, ParsedFile[]>();
  for (const source of project.sources.values()) {
    const index = vertices.size;
    vertices.set(source.path, {
      source,
      index,
      edges: new Map(),
      packages: new Set(),
      uses: new Map(),
      isDeclaredEntry: false,
    });
    append(byLanguage, LANGUAGES[getGrammar(source.path)!], source);
  }
  for (const [language, sources] of byLanguage) {
    const resolver = language.createResolver(project, sources);
    for (const source of sources)
      resolver.link(source, createLinks(vertices.get(source.path)!, vertices));
    for (const path of resolver.listEntryPoints?.() ?? []) {
      const vertex = vertices.get(path);
      if (vertex) vertex.isDeclaredEntry = true;
    }
  }
  return [...vertices.values()];
}

function createLinks(from: Vertex, vertices: Map<string, Vertex>): Links {
  const add = (path: string, names: string[], kind: Omit<Edge, 'names'>) => {
    const to = vertices.get(path);
    if (!to || to === from) return;
    const edge = from.edges.get(to) ?? { ...kind, names: 0 };
    from.edges.set(to, edge);
    edge.isEager ||= kind.isEager;
    edge.isUsed ||= kind.isUsed;
    edge.names += names.length;
    for (const name of names) to.uses.set(name, (to.uses.get(name) ?? 0) + 1);
  };
  return {
    addImport: (path, { names = [], lazy, unused }) =>
      add(path, names, { isImport: true, isEager: !lazy, isUsed: !unused }),
    addSibling: (path, names) =>
      add(path, names, { isImport: false, isEager: false, isUsed: true }),
    addPackage: (name) => from.packages.add(name),
  };
}

/** Tarjan's strongly connected components, with a stack of its own, since chains can be long. */
export function findCycles(graph: Vertex[]): Vertex[][] {
  const order = new Int32Array(graph.length);
  const lowest = new Int32Array(graph.length);
  const open: Vertex[] = [];
  const cycles: Vertex[][] = [];
  let count = 0;
  const enter = (vertex: Vertex) => {
    order[vertex.index] = lowest[vertex.index] = ++count;
    return { index: vertex.index, rest: vertex.edges.entries(), depth: open.push(vertex) - 1 };
  };
  for (const start of graph) {
    const trail = order[start.index] ? [] : [enter(start)];
    for (let step = trail.at(-1); step; step = trail.at(-1)) {
      const { value: next } = step.rest.next();
      if (next) {
        const [to, { isEager }] = next;
        if (isEager && !order[to.index]) trail.push(enter(to));
        else if (isEager) lowest[step.index] = Math.min(lowest[step.index]!, lowest[to.index]!);
        continue;
      }
      trail.pop();
      if (lowest[step.index] === order[step.index]) {
        const members = open.splice(step.depth);
        for (const { index } of members) lowest[index] = graph.length + 1;
        if (members.length > 1) cycles.push(members);
      }
      const caller = trail.at(-1)?.index;
      if (caller !== undefined) lowest[caller] = Math.min(lowest[caller]!, lowest[step.index]!);
    }
  }
  return cycles.sort((a, b) => b.length - a.length);
}
