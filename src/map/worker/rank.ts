import type { Edge, Vertex } from './graph';

const ROUNDS = 12;
const DAMPING = 0.7;
/** What tests and the like use counts for little. */
const MINOR_VOTE = 0.1;
/** Source ranks above this, and everything else below. */
const MINOR_RANK = 0.05;
/** Beyond this, more lines are no sign of more importance. */
const FULL_LINES = 1000;

/**
 * From 0 to 1, by each vertex's index. PageRank alone puts first the small helpers that everything
 * imports, so it is weighed with how much a file holds and how much of the project it draws together.
 */
export function rankFiles(graph: Vertex[], entryPoints: ReadonlySet<Vertex>): number[] {
  const centrality = measureCentrality(graph);
  const scores = graph.map((vertex) => {
    const { lines, symbols, name } = vertex.source;
    let reach = 0;
    for (const edge of vertex.edges.values()) reach += Math.min(weigh(edge), 1);
    // A file that only passes on what others declare has little to read, however much uses it.
    if (!symbols[0]) reach = 0;
    const substance = Math.sqrt(Math.min(lines, FULL_LINES, 40 * (symbols.length + reach + 0.25)));
    const bonus = entryPoints.has(vertex) ? 1.5 : /\.(d\.[cm]?ts|pyi)$/.test(name) ? 0.5 : 1;
    return Math.sqrt(centrality[vertex.index]!) * substance * Math.log2(3 + reach) * bonus;
  });
  const best = scores.reduce((most, score) => Math.max(most, score), 1);
  return graph.map(({ source, index }) => {
    const share = scores[index]! / best;
    const rank =
      source.role === 'source' ? MINOR_RANK + (1 - MINOR_RANK) * share : 0.99 * MINOR_RANK * share;
    return Math.round(rank * 1e5) / 1e5;
  });
}

/** A Go import loads a whole package, of which most files go unused. */
function weigh({ names, isEager }: Edge): number {
  return names > 0 ? Math.sqrt(names) : isEager ? 1 : 0.1;
}

function measureCentrality(graph: Vertex[]): Float64Array {
  const votes = Float64Array.from(graph, ({ source }) =>
    source.role === 'source' ? 1 : MINOR_VOTE,
  );
  const flows: { from: number; to: number; share: number }[] = [];
  for (const { edges, index } of graph) {
    // A file with a single import does not hand it all of its own standing.
    let total = 1;
    for (const edge of edges.values()) total += weigh(edge);
    edges.forEach((edge, to) =>
      flows.push({ from: index, to: to.index, share: (DAMPING * weigh(edge)) / total }),
    );
  }
  let scores = votes;
  for (let round = 0; round < ROUNDS; round++) {
    const next = votes.slice();
    for (const { from, to, share } of flows) next[to]! += scores[from]! * share;
    scores = next;
  }
  return scores;
}
