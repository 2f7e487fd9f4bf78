import type { JSX, VNode } from 'preact';
import type { Box } from './boxes';
import type { Arrow, Graph } from './graph';
import { hasCount, labelBox } from './labels';
import { BOX_HEIGHT, layOut, type Layout, type Route } from './layout';

/** Fonts that every reader of an export has, so that the boxes fit there too. */
export const FONT = "system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif";
const TEXT_START = 14;
const BADGE_ROOM = 16;

/** Colours are attributes and not styles, so that an export looks the same in any program. */
export type Palette = Record<
  | 'paper'
  | 'text'
  | 'muted'
  | 'line'
  | 'file'
  | 'fileEdge'
  | 'folder'
  | 'folderEdge'
  | 'accent'
  | 'entry'
  | 'cycle',
  string
>;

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
  getBoxProps?: (box: Box) => JSX.SVGAttributes<SVGGElement>;
}

export function Scene({ drawing, palette, highlighted, getBoxProps }: SceneProps): VNode {
  const { graph, layout } = drawing;
  const own = graph.arrows.filter(({ from, to }) => from === highlighted || to === highlighted);
  const others = graph.main.filter((arrow) => !own.includes(arrow));
  const near = new Set([highlighted, ...own.flatMap(({ from, to }) => [from, to])]);
  const drawArrows = (arrows: Arrow[], tone: 'line' | 'accent') => {
    const each = arrows.map((arrow) => ({
      arrow,
      route: layout.routes.get(arrow)!,
      tone: arrow.inCycle ? ('cycle' as const) : tone,
      palette,
    }));
    return [each.map(Line), each.map((props) => hasCount(props.arrow) && Count(props))];
  };
  return (
    <g font-family={FONT}>
      <defs>
        {(['line', 'accent', 'cycle'] as const).map((tone) => (
          <marker
            id={`head-${tone}`}
            markerUnits="userSpaceOnUse"
            markerWidth="9"
            markerHeight="9"
            refX="2"
            refY="4.5"
            orient="auto"
          >
            <path d="M0.5,0.8L8.5,4.5L0.5,8.2L2,4.5Z" fill={palette[tone]} />
          </marker>
        ))}
      </defs>
      <g aria-hidden opacity={highlighted ? 0.15 : 1}>
        {drawArrows(others, 'line')}
      </g>
      <g aria-hidden>{drawArrows(own, 'accent')}</g>
      {graph.boxes.map((box) => {
        const { x, y, width } = layout.frames.get(box)!;
        return (
          <g
            key={box.id}
            transform={`translate(${(x - width / 2).toFixed(1)},${(y - BOX_HEIGHT / 2).toFixed(1)})`}
            opacity={highlighted && !near.has(box) ? 0.35 : 1}
            {...getBoxProps?.(box)}
          >
            <Card {...{ box, width, drawing, palette }} isHighlighted={box === highlighted} />
          </g>
        );
      })}
    </g>
  );
}

interface ArrowProps {
  arrow: Arrow;
  route: Route;
  tone: 'line' | 'accent' | 'cycle';
  palette: Palette;
}

function Line({ arrow, route, tone, palette }: ArrowProps): VNode {
  return (
    <path
      d={route.path}
      fill="none"
      stroke={palette[tone]}
      stroke-width={Math.min(3.2, 1.1 + Math.log2(arrow.count) * 0.3).toFixed(1)}
      stroke-dasharray={arrow.inCycle ? '6 3' : undefined}
      marker-end={`url(#head-${tone})`}
    />
  );
}

function Count({ arrow, route, tone, palette }: ArrowProps): VNode {
  const width = 10 + String(arrow.count).length * 6;
  return (
    <g transform={`translate(${route.label.x.toFixed(1)},${route.label.y.toFixed(1)})`}>
      <rect
        x={-width / 2}
        y="-8"
        width={width}
        height="16"
        rx="8"
        fill={palette.paper}
        stroke={palette[tone]}
      />
      <text y="3.5" font-size="10" text-anchor="middle" fill={palette.text}>
        {arrow.count}
      </text>
    </g>
  );
}

interface CardProps {
  box: Box;
  width: number;
  drawing: Drawing;
  palette: Palette;
  isHighlighted: boolean;
}

function Card({ box, width, drawing, palette, isHighlighted }: CardProps): VNode {
  const { title, note } = labelBox(box, drawing.folder);
  const { entries, cyclic } = drawing.graph;
  const isFolder = box.kind === 'folder';
  const shape = {
    width,
    height: BOX_HEIGHT,
    rx: 8,
    fill: { file: palette.file, folder: palette.folder, rest: palette.paper }[box.kind],
    stroke: isHighlighted ? palette.accent : isFolder ? palette.folderEdge : palette.fileEdge,
    'stroke-width': isHighlighted ? 2 : 1,
    'stroke-dasharray': box.kind === 'rest' ? '4 3' : undefined,
  };
  const badges = [cyclic.has(box) && CycleBadge, entries.has(box) && EntryBadge].filter(
    (it) => !!it,
  );
  return (
    <>
      {isFolder && <rect {...shape} x="3" y="3" stroke-width="1" opacity="0.55" />}
      <rect {...shape} class="face" />
      <text x={TEXT_START} y="21" font-size="14" font-weight="600" fill={palette.text}>
        {title}
      </text>
      <text x={TEXT_START} y="37" font-size="11" fill={palette.muted}>
        {note}
      </text>
      {badges.map((Badge, i) => (
        <g transform={`translate(${width - 15 - i * BADGE_ROOM},33)`}>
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
