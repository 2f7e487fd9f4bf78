import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Diagram, DiagramFile } from '../../protocol/diagram';
import { copy, download, list, refresh } from '../ui/icons';
import { onKeys } from '../ui/keys';
import { BoxList, Canvas } from './canvas';
import { Tool } from './controls';
import { Details, Overview } from './details';
import { descend, findCommonFolder, type Box, type Level } from './drawing/boxes';
import { exportMermaid } from './drawing/export-mermaid';
import { exportSvg } from './drawing/export-svg';
import { buildGraph } from './drawing/graph';
import { getTitle } from './drawing/labels';
import { createDrawing } from './drawing/scene';
import { post, useViewpoint } from './host';
import { Search } from './search';
import { choosePalette } from './theme';

/** The map with its bar and its side pane. */
export function Explorer({ diagram }: { diagram: Diagram }): VNode {
  const [viewpoint, change] = useViewpoint();
  const { trail, allFiles = false, allArrows = false, asList = false } = viewpoint;
  const source = useMemo(() => diagram.files.filter(({ role }) => role === 'source'), [diagram]);
  const shown = allFiles || source.length === 0 ? diagram.files : source;
  const levels = useMemo(
    () => descend(shown, (boxes, depth) => boxes.find(({ id }) => id === trail[depth])),
    [shown, JSON.stringify(trail)],
  );
  const { opened, boxes } = levels.at(-1)!;
  const drawing = useMemo(
    () => createDrawing(buildGraph(diagram, boxes, allArrows), findCommonFolder(opened.files)),
    [boxes, allArrows],
  );
  const selected = boxes.find(({ id }) => id === viewpoint.selected);

  // Going elsewhere removes the element that had the focus.
  const root = useRef<HTMLDivElement>(null);
  const [journeys, setJourneys] = useState(0);
  useEffect(() => {
    const find = (query: string) => root.current?.querySelector<HTMLElement>(query);
    if (!document.hasFocus()) return;
    (find('main [aria-current=true]') ?? find('[data-home]'))?.focus({ preventScroll: !asList });
  }, [journeys]);
  const go = (way: Box[], box?: Box) => {
    change({ trail: way.slice(1).map(({ id }) => id), selected: box?.id });
    setJourneys((count) => count + 1);
  };

  const way = levels.map((level) => level.opened);
  const select = (box?: Box) => change({ selected: box?.id });
  const open = (box: Box) =>
    box.kind === 'file' ? post({ type: 'open', path: box.path }) : go([...way, box]);
  const reveal = (path: string) => {
    const isIt = (file: DiagramFile) => file.path === path;
    const findHolder = (some: Box[]) => some.find(({ files }) => files.some(isIt));
    const isHidden = !shown.some(isIt);
    if (isHidden) change({ allFiles: true });
    const found = descend(isHidden ? diagram.files : shown, findHolder);
    go(
      found.map((level) => level.opened),
      findHolder(found.at(-1)!.boxes),
    );
  };
  const keys = onKeys({
    Backspace: () => way.length > 1 && go(way.slice(0, -1), opened),
    Escape: () => go(way),
    '/': () => document.getElementById('search')?.focus(),
  });
  const saveSvg = () => {
    const title = [diagram.name, opened.path].filter(Boolean).join('/');
    post({ type: 'saveSvg', text: exportSvg(drawing, title, choosePalette()) });
  };

  const Boxes = asList ? BoxList : Canvas;
  const place = JSON.stringify(way.map(({ id }) => id));
  return (
    <div
      class="map-explorer"
      ref={root}
      onKeyDown={(event) => event.target instanceof HTMLInputElement || keys(event)}
    >
      <header>
        <Breadcrumbs
          name={diagram.name}
          levels={levels}
          go={(depth) => go(way.slice(0, depth + 1))}
        />
        <Search diagram={diagram} reveal={reveal} />
        <div class="tools">
          {source.length > 0 && source.length < diagram.files.length && (
            <Tool
              label={l10n.t('Tests and Examples')}
              pressed={allFiles}
              onClick={() => change({ allFiles: !allFiles })}
            />
          )}
          {(allArrows || drawing.graph.main.length < drawing.graph.arrows.length) && (
            <Tool
              label={l10n.t('All Arrows')}
              pressed={allArrows}
              onClick={() => change({ allArrows: !allArrows })}
            />
          )}
          <Tool
            label={l10n.t('Show as List')}
            icon={list}
            pressed={asList}
            onClick={() => change({ asList: !asList })}
          />
          <Tool label={l10n.t('Save as SVG')} icon={download} onClick={saveSvg} />
          <Tool
            label={l10n.t('Copy as Mermaid')}
            icon={copy}
            onClick={() => post({ type: 'copyMermaid', text: exportMermaid(drawing.graph) })}
          />
          <Tool label={l10n.t('Refresh')} icon={refresh} onClick={() => post({ type: 'load' })} />
        </div>
      </header>
      <main>
        <Boxes key={place} {...{ drawing, selected, select, open }} />
      </main>
      <aside key={selected?.id ?? place} aria-label={l10n.t('Details')}>
        {selected ? (
          <Details
            box={selected}
            {...{ diagram, boxes, shown, open, reveal }}
            select={(box) => go(way, box)}
          />
        ) : (
          <Overview {...{ diagram, opened, reveal }} />
        )}
      </aside>
    </div>
  );
}

interface BreadcrumbsProps {
  name: string;
  levels: Level[];
  go: (depth: number) => void;
}

function Breadcrumbs({ name, levels, go }: BreadcrumbsProps): VNode {
  return (
    <nav aria-label={l10n.t('Opened folders')}>
      {levels.map(({ opened }, depth) => {
        const next = levels[depth + 1]?.opened;
        // A long folder is a chain of leftovers, of which only the last is worth a place.
        if (opened.kind === 'rest' && next?.kind === 'rest') return null;
        return (
          <button
            type="button"
            class="quiet"
            aria-current={!next && 'location'}
            onClick={() => go(depth)}
          >
            {depth === 0 ? name : getTitle(opened).replace(/\/$/, '')}
          </button>
        );
      })}
    </nav>
  );
}
