import type { JSX, VNode } from 'preact';
import type { Box } from './boxes';
import type { Arrow, Graph } from './graph';
import { hasCount, labelBox } from './labels';
import { BOX_HEIGHT, layOut, type Layout } from './layout';
import type { Palette } from './palette';
import { placeLabels, toPath, type Point, type Route } from './routes';

/** Fonts that every reader of an export has, so that the boxes fit there too. */
export const FONT = "system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif";
const TEXT_START = 14;
const BADGE_ROOM = 16;
const TINTS = { folder: 0.17, file: 0.06, rest: 0 };

export interface Drawing {
  graph: Graph;
  layout: Layout;
  /** The folder that holds all its files. */
  folder: string;
}

export function createDrawing(graph: Graph, folder: string): Drawing {
  const context = document.createElement('canvas').getContext('2d')!;
  const measure = (text: string, font: string) => {
    context.font = `${font} ${FONT}`;
    return context.measureText(text).width;
  };
  const layout = layOut(graph, (box) => {
    const { title, note } = labelBox(box, folder);
    const badges = [graph.entries, graph.cyclic].filter((marked) => marked.has(box)).length;
    const text = Math.max(measure(title, '600 14px'), measure(note, '11px') + badges * BADGE_ROOM);
    return Math.max(96, Math.ceil(text * 1.04) + 2 * TEXT_START);
  });
  return { graph, layout, folder };
}

interface SceneProps {
  drawing: Drawing;
  palette: Palette;
  /** All of this box's arrows are drawn, and what it does not touch fades. */
  highlighted?: Box;
  getBoxProps?: (box: Box) => JSX.IntrinsicElements['g'];
}

export function Scene({ drawing, palette, highlighted, getBoxProps }: SceneProps): VNode {
  const { graph, layout } = drawing;
  const own = graph.arrows.filter(({ from, to }) => from === highlighted || to === highlighted);
  const others = graph.main.filter((arrow) => !own.includes(arrow));
  const near = new Set([highlighted, ...own.flatMap(({ from, to }) => [from, to])]);
  const getTone = (box: Box) =>
    palette.tones[Math.round((layout.depths.get(box) ?? 0.5) * (palette.tones.length - 1))]!;
  const colours = [...palette.tones, palette.cycle];
  const drawArrows = (arrows: Arrow[]) => {
    const routes = arrows.map((arrow) => layout.routes.get(arrow)!);
    const spots = placeLabels(routes, [...layout.frames.values()]);
    const each = arrows.map((arrow, i) => {
      const colour = arrow.inCycle ? palette.cycle : getTone(arrow.from);
      return { arrow, colour, route: routes[i]!, at: spots[i]! };
    });
    return (
      <>
        {each.map((it) => (
          <Line {...it} head={`head-${colours.indexOf(it.colour)}`} />
        ))}
        {each.map((it) => hasCount(it.arrow) && <Count {...it} palette={palette} />)}
      </>
    );
  };
  return (
    <g font-family={FONT}>
      <defs>
        {colours.map((colour, i) => (
          <marker
            id={`head-${i}`}
            markerUnits="userSpaceOnUse"
            markerWidth="9"
            markerHeight="9"
            refX="2"
            refY="4.5"
            orient="auto"
          >
            <path d="M0.5,0.5L8.5,4.5L0.5,8.5L2,4.5Z" fill={colour} />
          </marker>
        ))}
      </defs>
      <g aria-hidden opacity={highlighted ? 0.12 : 1}>
        {drawArrows(others)}
      </g>
      <g aria-hidden>{drawArrows(own)}</g>
      {graph.boxes.map((box) => {
        const { x, y, width } = layout.frames.get(box)!;
        return (
          <g
            key={box.id}
            transform={translate({ x: x - width / 2, y: y - BOX_HEIGHT / 2 })}
            opacity={highlighted && !near.has(box) ? 0.35 : 1}
            {...getBoxProps?.(box)}
          >
            <Card
              {...{ box, width, drawing, palette }}
              tone={getTone(box)}
              isHighlighted={box === highlighted}
            />
          </g>
        );
      })}
    </g>
  );
}

function translate({ x, y }: Point): string {
  return `translate(${x.toFixed(1)},${y.toFixed(1)})`;
}

interface ArrowProps {
  arrow: Arrow;
  colour: string;
}

function Line({ arrow, colour, route, head }: ArrowProps & { route: Route; head: string }): VNode {
  return (
    <path
      d={toPath(route)}
      fill="none"
      stroke={colour}
      stroke-opacity="0.8"
      stroke-width={Math.min(3, 1.2 + Math.log2(arrow.count) * 0.26).toFixed(1)}
      stroke-dasharray={arrow.inCycle ? '6 3' : undefined}
      marker-end={`url(#${head})`}
    />
  );
}

function Count({
  arrow,
  colour,
  at,
  palette,
}: ArrowProps & { at: Point; palette: Palette }): VNode {
  const width = 10 + String(arrow.count).length * 6;
  return (
    <g transform={translate(at)}>
      <rect
        x={-width / 2}
        y="-8"
        width={width}
        height="16"
        rx="8"
        fill={palette.paper}
        stroke={colour}
      />
      <text y="3.7" font-size="10.5" text-anchor="middle" fill={palette.text}>
        {arrow.count}
      </text>
    </g>
  );
}

interface CardProps {
  box: Box;
  width: number;
  tone: string;
  drawing: Drawing;
  palette: Palette;
  isHighlighted: boolean;
}

function Card({ box, width, tone, drawing, palette, isHighlighted }: CardProps): VNode {
  const { title, note } = labelBox(box, drawing.folder);
  const { entries, cyclic } = drawing.graph;
  const shape = { width, height: BOX_HEIGHT, rx: 9 };
  const badges = [cyclic.has(box) && CycleBadge, entries.has(box) && EntryBadge].filter(
    (it) => !!it,
  );
  return (
    <>
      {box.kind === 'folder' && (
        <rect {...shape} x="3.5" y="3.5" fill={palette.paper} stroke={tone} stroke-opacity="0.5" />
      )}
      <rect {...shape} fill={palette.paper} />
      <rect
        {...shape}
        class="face"
        fill={tone}
        fill-opacity={TINTS[box.kind]}
        stroke={tone}
        stroke-width={isHighlighted ? 2.5 : 1.1}
        stroke-dasharray={box.kind === 'rest' ? '4 3' : undefined}
      />
      <text x={TEXT_START} y="21" font-size="14" font-weight="600" fill={palette.text}>
        {title}
      </text>
      <text x={TEXT_START} y="37" font-size="11" fill={palette.muted}>
        {note}
      </text>
      {badges.map((Badge, i) => (
        <g transform={translate({ x: width - 15 - i * BADGE_ROOM, y: 33 })}>
          <Badge palette={palette} />
        </g>
      ))}
    </>
  );
}

export function EntryBadge({ palette }: { palette: Palette }): VNode {
  return <path d="M-3.5,-4.5L4.5,0L-3.5,4.5Z" fill={palette.entry} />;
}

export function CycleBadge({ palette }: { palette: Palette }): VNode {
  const d = 'M4,1.2A4.2,4.2 0 1 1 3.2,-2.7M3.8,-5.2V-2.2H0.8';
  return (
    <path d={d} fill="none" stroke={palette.cycle} stroke-width="1.5" stroke-linecap="round" />
  );
}
