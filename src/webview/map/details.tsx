import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Diagram, DiagramFile } from '../../protocol/diagram';
import { formatFileCount } from '../ui/labels';
import { Row } from './controls';
import { getName, getParent, type Box } from './drawing/boxes';
import { listUsed } from './drawing/graph';
import {
  formatLineCount,
  formatSize,
  getFileTitle,
  getFullName,
  getTitle,
  getWay,
} from './drawing/labels';
import { post, useSymbols } from './host';

const FIRST_ROWS = 6;
const MORE_ROWS = 100;
/** A folder's symbols are those of this many of its files. */
const MAIN_FILES = 8;

interface Props {
  diagram: Diagram;
  /** Goes to the level that has a box for this file, and selects it. */
  reveal: (path: string) => void;
}

/** What stands beside the drawing while no box is selected. */
export function Overview({ diagram, opened, reveal }: Props & { opened: Box }): VNode {
  const { files } = opened;
  const paths = new Set(files.map(({ path }) => path));
  const cycles = diagram.cycles.filter((cycle) => cycle.some((path) => paths.has(path)));
  const languages = tally(files.map(({ language }) => language)).map(([name]) => name);
  const lines = files.reduce((sum, file) => sum + file.lines, 0);
  const drawFile = (path: string) => <FileRow path={path} reveal={reveal} />;
  return (
    <>
      <h2>{opened.id === '/' ? diagram.name : getTitle(opened)}</h2>
      <p class="note">
        {[formatFileCount(files.length), formatLineCount(lines), languages.join(', ')].join(' · ')}
      </p>
      <Section
        title={l10n.t('Entry points')}
        items={diagram.entryPoints.filter((path) => paths.has(path))}
        draw={drawFile}
      />
      <Section
        title={l10n.t('Read first')}
        items={[...paths].slice(0, FIRST_ROWS)}
        draw={drawFile}
        uncounted
      />
      <Section
        title={l10n.t('Cycles')}
        items={cycles}
        draw={(cycle) => (
          <Row
            name={cycle.slice(0, FIRST_ROWS).map(getFileTitle).join(', ')}
            note={formatFileCount(cycle.length)}
            onClick={() => reveal(cycle.find((path) => paths.has(path))!)}
          />
        )}
      />
      <Packages files={files} />
    </>
  );
}

interface DetailsProps extends Props {
  box: Box;
  /** The boxes on its level, and all the files that the diagram shows on any. */
  boxes: Box[];
  shown: DiagramFile[];
  select: (box: Box) => void;
  open: (box: Box) => void;
}

export function Details({ diagram, box, boxes, shown, select, open, reveal }: DetailsProps): VNode {
  const symbols = useSymbols(
    { paths: box.files.slice(0, MAIN_FILES).map(({ path }) => path) },
    diagram,
  );
  const { uses, usedBy } = useMemo(() => {
    const own = new Set(box.files);
    const owners = new Map(boxes.flatMap((each) => each.files.map((file) => [file, each])));
    const group = (files: DiagramFile[]) =>
      tally(files.filter((file) => !own.has(file)).map((file) => owners.get(file) ?? file));
    const isOwn = (file: DiagramFile) => own.has(file);
    return {
      uses: group(box.files.flatMap((file) => listUsed(diagram, file))),
      usedBy: group(
        shown.flatMap((file) =>
          listUsed(diagram, file)
            .filter(isOwn)
            .map(() => file),
        ),
      ),
    };
  }, [diagram, box, boxes, shown]);
  // What is outside this level has no box here, so it is named by its file.
  const drawLink = ([other, count]: [Box | DiagramFile, number]) =>
    'id' in other && other.kind !== 'file' ? (
      <Row
        name={
          <Name
            title={getTitle(other)}
            way={other.kind === 'rest' ? other.path : getParent(other.path)}
          />
        }
        note={count}
        title={getFullName(other)}
        onClick={() => select(other)}
      />
    ) : (
      <FileRow path={other.path} count={box.kind === 'file' ? undefined : count} reveal={reveal} />
    );
  const cycle = box.kind === 'file' && diagram.cycles.find((paths) => paths.includes(box.path));
  return (
    <>
      <h2>{getTitle(box)}</h2>
      <p class="note">{[box.path, formatSize(box)].filter(Boolean).join(' · ')}</p>
      <div class="buttons">
        <button type="button" class="primary" onClick={() => open(box)}>
          {l10n.t('Open')}
        </button>
        {box.kind !== 'rest' && (
          <button
            type="button"
            class="secondary"
            onClick={() => post({ type: 'ask', path: box.path })}
          >
            {l10n.t('Ask About This')}
          </button>
        )}
      </div>
      <Section title={l10n.t('Uses')} items={uses} draw={drawLink} />
      <Section title={l10n.t('Used by')} items={usedBy} draw={drawLink} />
      <Section
        title={l10n.t('In a cycle with')}
        items={cycle ? cycle.filter((path) => path !== box.path) : []}
        draw={(path) => <FileRow path={path} reveal={reveal} />}
      />
      <Section
        title={box.kind === 'file' ? l10n.t('Symbols') : l10n.t('Main symbols')}
        items={symbols}
        first={2 * FIRST_ROWS}
        draw={({ name, parent, signature, path, line }) => (
          <Row
            name={<code class={parent && 'member'}>{name}</code>}
            note={box.kind === 'file' ? line : getName(path)}
            title={signature}
            onClick={() => post({ type: 'open', path, line })}
          />
        )}
      />
      <Packages files={box.files} />
    </>
  );
}

function FileRow({
  path,
  count,
  reveal,
}: Pick<Props, 'reveal'> & { path: string; count?: number }): VNode {
  const name = <Name title={getFileTitle(path)} way={getWay(path, getFileTitle(path))} />;
  return <Row name={name} note={count} title={path} onClick={() => reveal(path)} />;
}

/** The title comes first, since a long row is cut at its end. */
function Name({ title, way }: { title: string; way: string }): VNode {
  return (
    <>
      {title} <span class="note">{way}</span>
    </>
  );
}

function Packages({ files }: { files: DiagramFile[] }): VNode {
  return (
    <Section
      title={l10n.t('Outside dependencies')}
      items={tally(files.flatMap(({ packages }) => packages))}
      draw={([name, count]) => (
        <span class="map-row">
          <span class="name">{name}</span> <span class="note">{formatFileCount(count)}</span>
        </span>
      )}
    />
  );
}

interface SectionProps<Item> {
  title: string;
  items: Item[];
  draw: (item: Item) => VNode;
  first?: number;
  uncounted?: boolean;
}

function Section<Item>({
  title,
  items,
  draw,
  first = FIRST_ROWS,
  uncounted,
}: SectionProps<Item>): VNode | null {
  const [limit, setLimit] = useState(first);
  if (items.length === 0) return null;
  return (
    <section>
      <h3>
        {title} {!uncounted && <span class="note">{items.length}</span>}
      </h3>
      <ul aria-label={title}>
        {items.slice(0, limit).map((item) => (
          <li>{draw(item)}</li>
        ))}
      </ul>
      {items.length > limit && (
        <button type="button" class="path" onClick={() => setLimit(limit + MORE_ROWS)}>
          {l10n.t('Show More')}
        </button>
      )}
    </section>
  );
}

/** Each value with how often it occurs, the most frequent first. */
function tally<Value>(values: Value[]): [Value, number][] {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}
