import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { fit as fitIcon, zoomIn, zoomOut } from '../ui/icons';
import { onKeys } from '../ui/keys';
import { Tool } from './controls';
import type { Box } from './drawing/boxes';
import { describeBox, describeOmitted, getFullName } from './drawing/labels';
import type { Frame, Point, Size } from './drawing/routes';
import { CycleBadge, EntryBadge, Scene, type Drawing } from './drawing/scene';
import { usePalette } from './theme';

const ZOOM = { min: 0.2, max: 4, step: 1.25, fitted: 1.25 };
const DRAG_PIXELS = 4;

type Camera = Point & { scale: number };

export interface BoxesProps {
  drawing: Drawing;
  selected?: Box;
  select: (box?: Box) => void;
  open: (box: Box) => void;
}

export function Canvas({ drawing, selected, select, open }: BoxesProps): VNode {
  const { graph, layout } = drawing;
  const palette = usePalette();
  const svg = useRef<SVGSVGElement>(null);
  const drag = useRef<{ from: Point; camera: Camera; hasMoved: boolean }>(undefined);
  const [size, setSize] = useState<Size>({ width: 0, height: 0 });
  /** Unset until the user moves it, so that the drawing follows the tab's size. */
  const [moved, setCamera] = useState<Camera>();
  const camera = moved ?? fit(layout, size);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setSize(entry.contentRect));
    observer.observe(svg.current!.parentElement!);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    const frame = selected && layout.frames.get(selected);
    if (frame && moved) setCamera(bringIntoView(moved, frame, size));
  }, [selected]);

  const zoom = (factor: number, at: Point = { x: size.width / 2, y: size.height / 2 }) => {
    const scale = Math.min(ZOOM.max, Math.max(ZOOM.min, camera.scale * factor));
    const keep = (axis: 'x' | 'y') => at[axis] - ((at[axis] - camera[axis]) * scale) / camera.scale;
    setCamera({ x: keep('x'), y: keep('y'), scale });
  };
  const onWheel = (event: WheelEvent) => {
    event.preventDefault();
    const { left, top } = svg.current!.getBoundingClientRect();
    const at = { x: event.clientX - left, y: event.clientY - top };
    // A pinch arrives as the wheel with Ctrl.
    if (event.ctrlKey || event.metaKey) zoom(Math.exp(-event.deltaY / 300), at);
    else setCamera({ ...camera, x: camera.x - event.deltaX, y: camera.y - event.deltaY });
  };
  const onPointerMove = ({ clientX, clientY, buttons, pointerId }: PointerEvent) => {
    const now = drag.current;
    if (!now || buttons !== 1) return;
    const [dx, dy] = [clientX - now.from.x, clientY - now.from.y];
    now.hasMoved ||= Math.hypot(dx, dy) > DRAG_PIXELS;
    if (!now.hasMoved) return;
    svg.current!.setPointerCapture(pointerId);
    setCamera({ ...now.camera, x: now.camera.x + dx, y: now.camera.y + dy });
  };
  const move = (x: number, y: number) => () => {
    const next = selected ? findNeighbour(layout.frames, selected, { x, y }) : graph.boxes[0];
    const elements = svg.current!.querySelectorAll<SVGGElement>('[role=button]');
    if (!next) return;
    select(next);
    elements[graph.boxes.indexOf(next)]?.focus({ preventScroll: true });
  };
  const [closer, further] = [() => zoom(ZOOM.step), () => zoom(1 / ZOOM.step)];
  const showAll = () => setCamera(undefined);
  const keys = onKeys({
    ArrowLeft: move(-1, 0),
    ArrowRight: move(1, 0),
    ArrowUp: move(0, -1),
    ArrowDown: move(0, 1),
    '+': closer,
    'Shift++': closer,
    '=': closer,
    '-': further,
    '0': showAll,
  });
  // Moving the camera must not place the labels again.
  const scene = useMemo(
    () => (
      <Scene
        drawing={drawing}
        palette={palette}
        highlighted={selected}
        getBoxProps={(box) => ({
          role: 'button',
          tabindex: box === (selected ?? graph.boxes[0]) ? 0 : -1,
          'aria-label': getFullName(box),
          'aria-description': describeBox(box, graph),
          'aria-current': box === selected,
          onClick: () => select(box),
          onDblClick: () => open(box),
          onKeyDown: onKeys({ Enter: () => open(box), ' ': () => select(box) }),
        })}
      />
    ),
    [drawing, palette, selected],
  );

  return (
    <div class="map-canvas">
      <div class="view">
        <svg
          ref={svg}
          role="group"
          aria-label={l10n.t('Diagram. Arrow keys move, Enter opens, and Backspace goes back.')}
          tabindex={-1}
          data-home
          onKeyDown={keys}
          onWheel={onWheel}
          onPointerDown={({ clientX: x, clientY: y }) => {
            drag.current = { from: { x, y }, camera, hasMoved: false };
          }}
          onPointerMove={onPointerMove}
          onClick={({ target }) => target === svg.current && !drag.current?.hasMoved && select()}
        >
          <g transform={`translate(${camera.x},${camera.y}) scale(${camera.scale})`}>{scene}</g>
        </svg>
      </div>
      <footer>
        {graph.entries.size > 0 && (
          <Key badge={<EntryBadge palette={palette} />} text={l10n.t('Entry point')} />
        )}
        {graph.cyclic.size > 0 && (
          <Key badge={<CycleBadge palette={palette} />} text={l10n.t('In a cycle')} />
        )}
        <span class="omitted">{describeOmitted(graph)}</span>
        <Tool label={l10n.t('Zoom Out')} icon={zoomOut} onClick={further} />
        <Tool label={l10n.t('Zoom In')} icon={zoomIn} onClick={closer} />
        <Tool label={l10n.t('Zoom to Fit')} icon={fitIcon} onClick={showAll} />
      </footer>
    </div>
  );
}

function Key({ badge, text }: { badge: VNode; text: string }): VNode {
  return (
    <span class="key">
      <svg aria-hidden viewBox="-7 -7 14 14">
        {badge}
      </svg>
      {text}
    </span>
  );
}

function fit(drawn: Size, { width, height }: Size): Camera {
  const scale = Math.min(ZOOM.fitted, width / drawn.width, height / drawn.height);
  return { x: (width - drawn.width * scale) / 2, y: (height - drawn.height * scale) / 2, scale };
}

function bringIntoView({ scale, ...corner }: Camera, frame: Frame, view: Size): Camera {
  const shift = (axis: 'x' | 'y', side: 'width' | 'height') => {
    const half = (frame[side] * scale) / 2;
    const centre = corner[axis] + frame[axis] * scale;
    return corner[axis] + Math.min(Math.max(centre, half), view[side] - half) - centre;
  };
  return { x: shift('x', 'width'), y: shift('y', 'height'), scale };
}

/**
 * Left and right go through all boxes in reading order, so that none is out of reach. Up and down
 * go to the nearest one in that direction.
 */
function findNeighbour(frames: Map<Box, Frame>, from: Box, step: Point): Box | undefined {
  const sorted = [...frames].sort(([, a], [, b]) => Math.round(a.y - b.y) || a.x - b.x);
  if (step.x) return sorted[sorted.findIndex(([box]) => box === from) + step.x]?.[0];
  const here = frames.get(from)!;
  const measure = ({ x, y }: Frame) => Math.abs(y - here.y) * 2 + Math.abs(x - here.x);
  return sorted
    .filter(([, { y }]) => (y - here.y) * step.y > 1)
    .sort(([, a], [, b]) => measure(a) - measure(b))[0]?.[0];
}

/** The same boxes and all of their arrows, as text. */
export function BoxList({ drawing: { graph }, selected, select, open }: BoxesProps): VNode {
  return (
    <ul class="map-list" aria-label={l10n.t('Files and folders')} tabIndex={-1} data-home>
      {graph.boxes.map((box) => (
        <li key={box.id}>
          <button
            type="button"
            class="path"
            aria-current={box === selected}
            onClick={() => select(box)}
            onDblClick={() => open(box)}
            onKeyDown={onKeys({ Enter: () => open(box) })}
          >
            {getFullName(box)}
          </button>
          <p>{describeBox(box, graph)}</p>
        </li>
      ))}
    </ul>
  );
}
