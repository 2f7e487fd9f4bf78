import {
  Graph as DagreGraph,
  layout,
  type EdgeLabel,
  type GraphLabel,
  type NodeLabel,
} from '@dagrejs/dagre';
import type { Box } from './boxes';
import type { Arrow, Graph } from './graph';

export const BOX_HEIGHT = 48;
const MARGIN = 16;
const GAP = 18;
/** How far an arrow runs straight out of a box, and the room left for its head. */
const STUB = 14;
const HEAD = 7;
/** The shape that a drawing should fit: an editor tab, or a README's column. */
const PAGE = { width: 1000, height: 760 };

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** `x` and `y` are the centre. */
export type Frame = Point & Size;

export interface Route {
  /** An SVG path. */
  path: string;
  label: Point;
}

export interface Layout extends Size {
  frames: Map<Box, Frame>;
  /** For every arrow. Only the main ones are led round the boxes. */
  routes: Map<Arrow, Route>;
}

/** Lays the graph out downwards and sideways, and takes the one that can be shown larger. */
export function layOut(graph: Graph, measure: (box: Box) => number): Layout {
  const [down, sideways] = [arrange(graph, measure, false), arrange(graph, measure, true)];
  const scale = ({ width, height }: Size) => Math.min(1, PAGE.width / width, PAGE.height / height);
  return scale(sideways) > scale(down) ? sideways : down;
}

/** All is worked out downwards. For a sideways drawing, `turn` swaps the axes before and after. */
function arrange(graph: Graph, measure: (box: Box) => number, sideways: boolean): Layout {
  const turn = ({ x, y }: Point): Point => (sideways ? { x: y, y: x } : { x, y });
  const turnSize = ({ width, height }: Size): Size =>
    sideways ? { width: height, height: width } : { width, height };
  const getSize = (box: Box) => ({ width: measure(box), height: BOX_HEIGHT });
  const { boxes, main, arrows } = graph;
  const joined = boxes.filter((box) => main.some(({ from, to }) => from === box || to === box));

  const dagre = new DagreGraph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  dagre.setGraph({ nodesep: GAP, edgesep: 10, ranksep: sideways ? 56 : 38 });
  const key = (box: Box) => `box ${boxes.indexOf(box)}`;
  for (const box of joined) dagre.setNode(key(box), turnSize(getSize(box)));
  const edges = main.map((arrow, i) => {
    const isBackward = boxes.indexOf(arrow.from) > boxes.indexOf(arrow.to);
    const [v, w] = isBackward ? [arrow.to, arrow.from] : [arrow.from, arrow.to];
    const edge = { v: key(v), w: key(w), name: String(i) };
    const weight = 1 + Math.round(Math.log2(arrow.count));
    dagre.setEdge(edge, { weight, width: 14, height: 14, labelpos: 'c' });
    return { arrow, edge, isBackward };
  });
  if (joined.length > 0) layout(dagre);

  const placed = new Map(
    joined.map((box) => {
      const { x = 0, y = 0, width, height } = dagre.node(key(box));
      return [box, { x: x + MARGIN, y: y + MARGIN, width, height }];
    }),
  );
  const bends = new Map(
    edges.map(({ arrow, edge, isBackward }) => {
      const points = (dagre.edge(edge).points ?? []).slice(1, -1);
      const moved = points.map(({ x, y }) => ({ x: x + MARGIN, y: y + MARGIN }));
      return [arrow, isBackward ? moved.reverse() : moved];
    }),
  );
  const routes = new Map(
    [...connect(arrows, placed, bends)].map(([arrow, points]) => [arrow, smooth(points.map(turn))]),
  );
  const frames = new Map([...placed].map(([box, it]) => [box, { ...turn(it), ...turnSize(it) }]));
  const corners = [
    ...[...placed.values()].map(({ x, y, width, height }) => ({
      x: x + width / 2,
      y: y + height / 2,
    })),
    ...[...bends.values()].flat(),
  ].map(turn);
  const size = {
    width: Math.max(0, ...corners.map(({ x }) => x)) + MARGIN,
    height: Math.max(0, ...corners.map(({ y }) => y)) + MARGIN,
  };
  const loose = boxes.filter((box) => !placed.has(box)).reverse();
  return addRows({ ...size, frames, routes }, loose, measure);
}

/** Boxes without arrows go in rows at the bottom, where they do not widen the drawing. */
function addRows(drawn: Layout, loose: Box[], measure: (box: Box) => number): Layout {
  const room = Math.max(drawn.width, PAGE.width * 0.7);
  let { width, height } = drawn;
  let [x, top] = [MARGIN, height + (drawn.frames.size > 0 ? GAP : 0)];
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

/** Gives each arrow its points, from the top or bottom of one box to that of the other. */
function connect(
  arrows: Arrow[],
  frames: Map<Box, Frame>,
  bends: Map<Arrow, Point[]>,
): Map<Arrow, Point[]> {
  const ways = arrows.map((arrow) => {
    const [from, to] = [frames.get(arrow.from)!, frames.get(arrow.to)!];
    const way = bends.get(arrow) ?? [findMiddle(from, to)];
    const end = (frame: Frame, towards: Point) => {
      const side = Math.sign(towards.y - frame.y);
      return { frame, towards, side, isMain: bends.has(arrow) };
    };
    return { arrow, way, start: end(from, way[0]!), finish: end(to, way.at(-1)!) };
  });
  const ends = ways.flatMap(({ start, finish }) => [start, finish]);
  // Arrows share a side in the order in which they leave it, so that they do not cross there.
  const leave = (end: (typeof ends)[number], gap: number): Point[] => {
    const { frame, side } = end;
    const sharing = ends
      .filter((it) => it.frame === frame && it.side === side && (it.isMain || !end.isMain))
      .sort((a, b) => a.towards.x - b.towards.x);
    const step = Math.min(16, (frame.width - 12) / sharing.length);
    const x = frame.x + (sharing.indexOf(end) - (sharing.length - 1) / 2) * step;
    return [gap, gap + STUB].map((out) => ({ x, y: frame.y + side * (frame.height / 2 + out) }));
  };
  return new Map(
    ways.map(({ arrow, way, start, finish }) => [
      arrow,
      [...leave(start, 0), ...way, ...leave(finish, HEAD).reverse()],
    ]),
  );
}

/** Off the straight line, so that an arrow and its opposite keep apart. */
function findMiddle(from: Frame, to: Frame): Point {
  const [x, y] = [(from.x + to.x) / 2, (from.y + to.y) / 2];
  if (Math.abs(from.y - to.y) >= 1) return { x: x + Math.sign(to.y - from.y) * STUB, y };
  return { x, y: y + Math.sign(to.x - from.x) * (Math.max(from.height, to.height) / 2 + 2 * STUB) };
}

/** A B-spline that starts and ends at the outer points. */
function smooth(points: Point[]): Route {
  const at = (i: number) => points[Math.min(Math.max(i, 0), points.length - 1)]!;
  const mix = (i: number, a: number, b: number, c: number): Point => ({
    x: (a * at(i - 1).x + b * at(i).x + c * at(i + 1).x) / 6,
    y: (a * at(i - 1).y + b * at(i).y + c * at(i + 1).y) / 6,
  });
  const write = (...some: Point[]) =>
    some.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join(' ');
  const curves = points
    .slice(1)
    .map((_, i) => `C${write(mix(i, 0, 4, 2), mix(i, 0, 2, 4), mix(i + 1, 1, 4, 1))}`);
  return {
    path: `M${write(at(0))}${curves.join('')}L${write(at(points.length))}`,
    label: mix(Math.floor(points.length / 2), 1, 4, 1),
  };
}
