import {
  Graph as DagreGraph,
  layout,
  type EdgeLabel,
  type GraphLabel,
  type NodeLabel,
} from '@dagrejs/dagre';
import type { Box } from './boxes';
import type { Arrow, Graph } from './graph';
import { connect, type Frame, type Point, type Route, type Size } from './routes';

export const BOX_HEIGHT = 48;
const MARGIN = 20;
const GAP = 20;
/** The shape that a drawing should fit: an editor tab, or a README's column. */
const PAGE = { width: 1100, height: 820 };
/** Rows are as far apart as the page allows, within these. */
const ROW_GAP = { min: 48, max: 84 };
/** dagre's result depends much on where it starts, and a small graph is quick to lay out. */
const ATTEMPTS: Attempt[] = [
  { sideways: false },
  { sideways: false, align: 'UL' },
  { sideways: false, align: 'DR' },
  { sideways: false, reversed: true },
  { sideways: false, reversed: true, align: 'DL' },
  { sideways: true },
  { sideways: true, reversed: true },
];
const MAX_ARROWS_FOR_ATTEMPTS = 50;

interface Attempt extends Pick<GraphLabel, 'align'> {
  sideways: boolean;
  reversed?: boolean;
}

export interface Layout extends Size {
  frames: Map<Box, Frame>;
  /** From 0 in the first row to 1 in the last. Boxes without arrows have none. */
  depths: Map<Box, number>;
  /** For every arrow. Only the main ones are led round the boxes. */
  routes: Map<Arrow, Route>;
}

/** Of a few layouts, takes the one that can be shown largest with the most direct arrows. */
export function layOut(graph: Graph, measure: (box: Box) => number): Layout {
  const attempts = graph.main.length > MAX_ARROWS_FOR_ATTEMPTS ? ATTEMPTS.slice(0, 1) : ATTEMPTS;
  const scored = attempts.map((attempt) => {
    const { drift, ...drawn } = arrange(graph, measure, attempt);
    const scale = Math.min(1, PAGE.width / drawn.width, PAGE.height / drawn.height);
    return { drawn, score: scale - drift / PAGE.width - (attempt.sideways ? 0.08 : 0) };
  });
  const { drawn } = scored.reduce((best, next) => (next.score > best.score ? next : best));
  return addRows(drawn, graph.boxes.filter((box) => !drawn.frames.has(box)).reverse(), measure);
}

/** All is worked out downwards. For a sideways drawing, `turn` swaps the axes before and after. */
function arrange(graph: Graph, measure: (box: Box) => number, attempt: Attempt) {
  const { sideways } = attempt;
  const turn = ({ x, y }: Point): Point => (sideways ? { x: y, y: x } : { x, y });
  const turnSize = ({ width, height }: Size): Size =>
    sideways ? { width: height, height: width } : { width, height };
  const getSize = (box: Box) => turnSize({ width: measure(box), height: BOX_HEIGHT });
  const { centres, bends } = runDagre(graph, getSize, attempt);

  const levels = [...new Set([...centres.values()].map(({ y }) => y))].sort((a, b) => a - b);
  const heights = levels.map((level) =>
    Math.max(...[...centres].flatMap(([box, { y }]) => (y === level ? getSize(box).height : []))),
  );
  const spare = turnSize(PAGE).height - heights.reduce((sum, height) => sum + height, 0);
  const gap = Math.max(ROW_GAP.min, Math.min(ROW_GAP.max, spare / levels.length));
  let bottom = MARGIN - gap;
  const rows = new Map(
    heights.map((height, i) => [levels[i], { y: (bottom += gap + height) - height / 2, height }]),
  );
  // dagre also bends an arrow between rows, which only puts kinks in it.
  const passes = new Map(
    [...bends].map(([arrow, way]) => [arrow, way.filter(({ y }) => rows.has(y))]),
  );
  const edges = [
    ...[...centres].flatMap(([box, { x }]) =>
      [-1, 1].map((side) => x + (side * getSize(box).width) / 2),
    ),
    ...[...passes.values()].flat().map(({ x }) => x),
  ];
  const shift = MARGIN - Math.min(...edges);
  const place = ({ x, y }: Point) => ({ x: x + shift, width: 0, ...rows.get(y)! });
  // A box fills its row, or its arrows would bend behind a larger neighbour.
  const frames = new Map(
    [...centres].map(([box, at]) => [box, { ...place(at), width: getSize(box).width }]),
  );
  const routes = connect(
    graph.arrows.map((arrow) => ({
      from: frames.get(arrow.from)!,
      to: frames.get(arrow.to)!,
      through: passes.get(arrow)?.map(place),
    })),
  );
  const curves = routes.filter((_, i) => passes.has(graph.arrows[i]!)).flat();
  const size = { width: Math.max(...edges) + shift + MARGIN, height: bottom + MARGIN };
  return {
    ...(frames.size > 0 ? turnSize(size) : { width: 0, height: 0 }),
    frames: new Map([...frames].map(([box, it]) => [box, { ...turn(it), ...turnSize(it) }])),
    depths: new Map(
      [...centres].map(([box, { y }]) => [box, levels.indexOf(y) / (levels.length - 1)]),
    ),
    routes: new Map(
      routes.map((route, i): [Arrow, Route] => [
        graph.arrows[i]!,
        route.map(([a, b, c, d]) => [turn(a), turn(b), turn(c), turn(d)]),
      ]),
    ),
    /** How far a main arrow runs across the rows, on average. */
    drift: curves.reduce((sum, [a, , , d]) => sum + Math.abs(a.x - d.x), 0) / (passes.size || 1),
  };
}

/** Places the boxes that have an arrow, and says where the main arrows pass the rows between. */
function runDagre(
  { boxes, main }: Graph,
  getSize: (box: Box) => Size,
  { align, reversed }: Attempt,
) {
  const joined = boxes.filter((box) => main.some(({ from, to }) => from === box || to === box));
  const dagre = new DagreGraph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  dagre.setGraph({ nodesep: GAP, edgesep: 12, align });
  const key = (box: Box) => `box ${boxes.indexOf(box)}`;
  for (const box of reversed ? joined.toReversed() : joined)
    dagre.setNode(key(box), { ...getSize(box) });
  const edges = (reversed ? main.toReversed() : main).map((arrow, i) => {
    const isBackward = boxes.indexOf(arrow.from) > boxes.indexOf(arrow.to);
    const [v, w] = isBackward ? [arrow.to, arrow.from] : [arrow.from, arrow.to];
    const edge = { v: key(v), w: key(w), name: String(i) };
    dagre.setEdge(edge, {});
    return { arrow, edge, isBackward };
  });
  if (joined.length > 0) layout(dagre);
  const round = ({ x = 0, y = 0 }): Point => ({ x, y: Math.round(y) });
  return {
    centres: new Map(joined.map((box) => [box, round(dagre.node(key(box)))])),
    bends: new Map(
      edges.map(({ arrow, edge, isBackward }) => {
        const points = (dagre.edge(edge).points ?? []).slice(1, -1).map(round);
        return [arrow, isBackward ? points.reverse() : points];
      }),
    ),
  };
}

/** Boxes without arrows go in rows at the bottom, where they do not widen the drawing. */
function addRows(drawn: Layout, loose: Box[], measure: (box: Box) => number): Layout {
  const room = Math.max(drawn.width, PAGE.width * 0.7);
  let { width, height } = drawn;
  let [x, top] = [MARGIN, height || MARGIN];
  for (const box of loose) {
    const size = { width: measure(box), height: BOX_HEIGHT };
    if (x > MARGIN && x + size.width + MARGIN > room) [x, top] = [MARGIN, top + BOX_HEIGHT + GAP];
    drawn.frames.set(box, { x: x + size.width / 2, y: top + BOX_HEIGHT / 2, ...size });
    width = Math.max(width, x + size.width + MARGIN);
    height = top + BOX_HEIGHT + MARGIN;
    x += size.width + GAP;
  }
  return { ...drawn, width, height };
}
