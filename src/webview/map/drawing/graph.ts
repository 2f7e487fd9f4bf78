import type { Diagram, DiagramFile } from '../../../protocol/diagram';
import type { Box } from './boxes';

/** Up to this many arrows are all drawn. */
const FEW_ARROWS = 16;
const ARROWS_PER_BOX = 1.5;

export interface Arrow {
  from: Box;
  to: Box;
  /** How many times a file of `from` uses a file of `to`. */
  count: number;
  /** It joins two files of one cycle. */
  inCycle: boolean;
}

export interface Graph {
  /** Those that use others come before those that are used. */
  boxes: Box[];
  arrows: Arrow[];
  /** The arrows that are drawn while no box is selected. */
  main: Arrow[];
  entries: Set<Box>;
  cyclic: Set<Box>;
}

export function buildGraph(diagram: Diagram, boxes: Box[], allArrows = false): Graph {
  const cycles = new Map(diagram.cycles.flatMap((paths) => paths.map((path) => [path, paths])));
  const owners = new Map(boxes.flatMap((box) => box.files.map((file) => [file, box])));
  const arrows = boxes.flatMap((from) => {
    const found = new Map<Box, Arrow>();
    for (const file of from.files) {
      for (const used of listUsed(diagram, file)) {
        const to = owners.get(used);
        if (!to || to === from) continue;
        const arrow = found.get(to) ?? { from, to, count: 0, inCycle: false };
        arrow.count++;
        arrow.inCycle ||= cycles.has(file.path) && cycles.get(file.path) === cycles.get(used.path);
        found.set(to, arrow);
      }
    }
    return [...found.values()];
  });
  const select = (test: (path: string) => boolean) =>
    new Set(boxes.filter(({ files }) => files.some(({ path }) => test(path))));
  const entries = select((path) => diagram.entryPoints.includes(path));
  const ordered = order(boxes, arrows, entries);
  return {
    boxes: ordered,
    arrows,
    main: allArrows || arrows.length <= FEW_ARROWS ? arrows : selectMain(ordered, arrows),
    entries,
    cyclic: select((path) => cycles.has(path)),
  };
}

export function listUsed(diagram: Diagram, file: DiagramFile): DiagramFile[] {
  return file.uses.flatMap((place) => diagram.files[place] ?? []);
}

/** Eades, Lin and Smyth's greedy order, in which little weight points backwards. */
function order(boxes: Box[], arrows: Arrow[], entries: Set<Box>): Box[] {
  const left = new Set(boxes);
  const [first, last]: [Box[], Box[]] = [[], []];
  while (left.size > 0) {
    const live = arrows.filter(({ from, to }) => left.has(from) && left.has(to));
    const weigh = (end: 'from' | 'to', box: Box) =>
      live.reduce((sum, arrow) => sum + (arrow[end] === box ? arrow.count : 0), 0);
    const surplus = (box: Box) => weigh('from', box) - weigh('to', box);
    const sink = [...left].find((box) => weigh('from', box) === 0);
    const next =
      sink ??
      [...left].find((box) => weigh('to', box) === 0) ??
      [...left].find((box) => box.kind === 'file' && entries.has(box)) ??
      [...left].reduce((a, b) => (surplus(b) > surplus(a) ? b : a));
    (sink ? last : first).push(next);
    left.delete(next);
  }
  return [...first, ...last.reverse()];
}

/** Each box's strongest arrow in and out, and then the strongest that these do not imply. */
function selectMain(boxes: Box[], arrows: Arrow[]): Arrow[] {
  const span = ({ from, to }: Arrow) => boxes.indexOf(to) - boxes.indexOf(from);
  const importance = ({ from, to }: Arrow) => from.files[0]!.rank + to.files[0]!.rank;
  // Everything touches the box of leftovers, and that tells little.
  const weigh = ({ from, to, count }: Arrow) =>
    from.kind === 'rest' || to.kind === 'rest' ? count / 4 : count;
  const strongest = arrows.toSorted((a, b) => weigh(b) - weigh(a) || importance(b) - importance(a));
  const forward = strongest.filter((arrow) => span(arrow) > 0);
  const chosen = new Set(
    boxes.flatMap((box) => {
      const own = [forward.find(({ to }) => to === box), forward.find(({ from }) => from === box)];
      if (own.some(Boolean)) return own.filter((arrow) => !!arrow);
      return strongest.find(({ from, to }) => from === box || to === box) ?? [];
    }),
  );
  const leads = (from: Box, to: Box): boolean =>
    from === to ||
    [...chosen].some((arrow) => arrow.from === from && span(arrow) > 0 && leads(arrow.to, to));
  for (const arrow of forward) {
    const hasRoom = chosen.size < boxes.length * ARROWS_PER_BOX;
    if (chosen.size < FEW_ARROWS || (hasRoom && !leads(arrow.from, arrow.to))) chosen.add(arrow);
  }
  const closing = strongest.find((arrow) => arrow.inCycle && span(arrow) < 0);
  return arrows.filter((arrow) => chosen.has(arrow) || arrow === closing);
}
