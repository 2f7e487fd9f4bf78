/** The room left for an arrow's head. */
const HEAD = 7;
const PORT_GAP = 18;
/** How far an arrow between two boxes of one row swings out. */
const SWING = 44;
const LABEL_ROOM = 26;
const SAMPLES_OF_CURVE = 8;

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

/** Cubic Bézier curves, end to end. */
export type Route = [Point, Point, Point, Point][];

export interface Way {
  from: Frame;
  to: Frame;
  /** The gaps that it passes through in the rows between. Unset if no room was made for it. */
  through?: Frame[];
}

/** Leads each arrow from the top or bottom of one box to that of the other. */
export function connect(ways: Way[]): Route[] {
  const pairs = ways.map(({ from, to, through }) => {
    const down = Math.abs(to.y - from.y) < 1 ? 0 : Math.sign(to.y - from.y);
    // Within a row, an arrow goes below and its opposite above.
    const level = Math.sign(to.x - from.x);
    const isMain = through !== undefined;
    return {
      down,
      through: through ?? [],
      start: { frame: from, side: down || level, towards: (through?.[0] ?? to).x, isMain },
      finish: { frame: to, side: -down || level, towards: (through?.at(-1) ?? from).x, isMain },
    };
  });
  const ends = pairs.flatMap(({ start, finish }) => [start, finish]);
  // Arrows share a side in the order in which they leave it, so that they do not cross there.
  const findPort = (end: (typeof ends)[number], gap: number): Point => {
    const { frame, side } = end;
    const sharing = ends
      .filter((it) => it.frame === frame && it.side === side && (it.isMain || !end.isMain))
      .sort((a, b) => a.towards - b.towards);
    const step = Math.min(PORT_GAP, (frame.width - 12) / sharing.length);
    const x = frame.x + (sharing.indexOf(end) - (sharing.length - 1) / 2) * step;
    return { x, y: frame.y + side * (frame.height / 2 + gap) };
  };
  return pairs.map(({ down, through, start, finish }) => {
    const [first, last] = [findPort(start, 0), findPort(finish, HEAD)];
    if (!down) {
      const y = last.y + start.side * SWING;
      return [[first, { x: first.x, y }, { x: last.x, y }, last]];
    }
    const passes = through.flatMap(({ x, y, height }) =>
      [-down, down].map((side) => ({ x, y: y + (side * height) / 2 })),
    );
    const points = [first, ...passes, last];
    return points.slice(1).map((to, i) => {
      const from = points[i]!;
      const pull = (to.y - from.y) * 0.6;
      return [from, { x: from.x, y: from.y + pull }, { x: to.x, y: to.y - pull }, to];
    });
  });
}

export function toPath(route: Route): string {
  const write = ({ x, y }: Point) => `${x.toFixed(1)},${y.toFixed(1)}`;
  const curves = route.map(([, ...rest]) => `C${rest.map(write).join(' ')}`);
  return `M${write(route[0]![0])}${curves.join('')}`;
}

/** For each route, the spot on it that is clearest of boxes, other routes and earlier labels. */
export function placeLabels(routes: Route[], frames: Frame[]): Point[] {
  const samples = routes.map(sample);
  const placed: Point[] = [];
  const crowd = (points: Point[], at: Point) =>
    points.reduce(
      (sum, { x, y }) =>
        sum + Math.max(0, LABEL_ROOM - Math.sqrt((x - at.x) ** 2 + (y - at.y) ** 2)),
      0,
    );
  for (const own of samples) {
    const others = samples.filter((points) => points !== own).flat();
    const cost = (at: Point, i: number) =>
      (frames.some((frame) => isNear(frame, at)) ? 1000 : 0) +
      10 * crowd(placed, at) +
      crowd(others, at) +
      (10 * Math.abs(i - (own.length - 1) / 2)) / own.length;
    const costs = own.map(cost);
    placed.push(own[costs.indexOf(Math.min(...costs))]!);
  }
  return placed;
}

function isNear({ x, y, width, height }: Frame, at: Point): boolean {
  const room = LABEL_ROOM * 0.65;
  return Math.abs(at.x - x) < width / 2 + room && Math.abs(at.y - y) < height / 2 + room;
}

function sample(route: Route): Point[] {
  return route.flatMap(([a, b, c, d]) =>
    Array.from({ length: SAMPLES_OF_CURVE }, (_, i) => {
      const t = (i + 0.5) / SAMPLES_OF_CURVE;
      const u = 1 - t;
      const mix = (axis: 'x' | 'y') =>
        u ** 3 * a[axis] + 3 * u * u * t * b[axis] + 3 * u * t * t * c[axis] + t ** 3 * d[axis];
      return { x: mix('x'), y: mix('y') };
    }),
  );
}
