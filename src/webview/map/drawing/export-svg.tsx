import * as l10n from '@vscode/l10n';
import { render } from 'preact';
import { describeOmitted } from './labels';
import type { Palette } from './palette';
import { CycleBadge, EntryBadge, FONT, Scene, type Drawing } from './scene';

const PADDING = 20;
const HEADING = 34;
const FOOTER = 26;
const MIN_WIDTH = 560;

/** A picture that stands alone: no styles, scripts or fonts are needed to show it. */
export function exportSvg(drawing: Drawing, title: string, palette: Palette): string {
  const { graph, layout } = drawing;
  const width = Math.ceil(Math.max(layout.width, MIN_WIDTH) + 2 * PADDING);
  const height = Math.ceil(layout.height + HEADING + FOOTER + 2 * PADDING);
  const key = [
    { Badge: EntryBadge, text: l10n.t('Entry point'), boxes: graph.entries },
    { Badge: CycleBadge, text: l10n.t('In a cycle'), boxes: graph.cyclic },
  ].filter(({ boxes }) => boxes.size > 0);
  const holder = document.createElement('div');
  render(
    <svg
      width={width}
      height={height}
      viewBox={`0 0 ${width} ${height}`}
      role="img"
      font-family={FONT}
    >
      <title>{title}</title>
      <rect width={width} height={height} rx="12" fill={palette.paper} />
      <text x={PADDING + 16} y={PADDING + 20} font-size="18" font-weight="600" fill={palette.text}>
        {title}
      </text>
      <g transform={`translate(${(width - layout.width) / 2},${PADDING + HEADING})`}>
        <Scene drawing={drawing} palette={palette} />
      </g>
      <g transform={`translate(0,${height - PADDING - 8})`} font-size="11" fill={palette.muted}>
        {key.map(({ Badge, text }, i) => (
          <g transform={`translate(${PADDING + 20 + i * 96},0)`}>
            <Badge palette={palette} />
            <text x="11" y="4">
              {text}
            </text>
          </g>
        ))}
        <text x={width - PADDING - 16} y="4" text-anchor="end">
          {describeOmitted(graph)}
        </text>
      </g>
    </svg>,
    holder,
  );
  // A file's name may hold control characters, which XML cannot.
  return new XMLSerializer().serializeToString(holder.firstChild!).replace(/\p{Cc}/gu, '\ufffd');
}
