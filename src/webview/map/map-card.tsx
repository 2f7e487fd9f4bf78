import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { FolderMap } from '../../protocol';
import { post } from '../host';
import { Button, Fold, Icon, Output } from '../ui/controls';
import { formatFileCount } from '../ui/labels';
import { describeGaps } from './gaps';
import './map-card.css';

const CHARTED_LANGUAGES = 5;
const READ_FIRST = 5;

function size(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  return `${+(bytes / 1000 ** power).toFixed(1)} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

export function MapCard({ map }: { map: FolderMap }): VNode {
  const { code } = map;
  // Files of no known language are listed as "Other", and belong with the languages left over.
  const charted = map.languages.filter(({ name }) => name !== 'Other').slice(0, CHARTED_LANGUAGES);
  const rest = charted.reduce((left, { bytes }) => left - bytes, map.bytes);
  const gaps = code && describeGaps(code);
  const slices = rest > 0 ? [...charted, { name: l10n.t('Other'), bytes: rest }] : charted;
  const totals = `${formatFileCount(map.files)} · ${size(map.bytes)}`;
  return (
    <div class="map" role="group" aria-label={l10n.t('Map of {0}', map.name)}>
      <div class="heading">
        <Icon name="folder" />
        <strong class="subject">{map.name}</strong>
        <span class="aside">{map.partial ? l10n.t('at least {0}', totals) : totals}</span>
      </div>
      <div class="chart" aria-hidden>
        {slices.map(({ bytes }) => (
          <span style={{ flexGrow: bytes }} />
        ))}
      </div>
      <ul class="legend">
        {slices.map(({ name, bytes }) => (
          <li>
            {name} <span class="aside">{size(bytes)}</span>
          </li>
        ))}
      </ul>
      <Paths title={l10n.t('Entry points')} paths={map.entryPoints} />
      <Paths title={l10n.t('Read first')} paths={code?.readFirst.slice(0, READ_FIRST) ?? []} />
      <Paths title={l10n.t('Manifests')} paths={map.manifests} />
      {gaps && <p class="gaps">{gaps}</p>}
      <Fold summary={l10n.t('Tree')}>
        <Output>{map.tree}</Output>
      </Fold>
      {code && (
        <div class="buttons">
          <Button
            label={l10n.t('Show Map')}
            look="primary"
            does={{ type: 'showMap', folder: map.path }}
          />
          <span class="aside">
            {l10n.t('Imports: {0} · Cycles: {1}', code.imports.toLocaleString(), code.cycles)}
          </span>
        </div>
      )}
    </div>
  );
}

export function Paths({ title, paths }: { title: string; paths: string[] }): VNode | null {
  if (paths.length === 0) return null;
  return (
    <div class="paths">
      <span>{title}</span>
      {paths.map((path) => (
        <button type="button" class="path" onClick={() => post({ type: 'open', citation: path })}>
          {path}
        </button>
      ))}
    </div>
  );
}
