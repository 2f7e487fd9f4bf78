import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { FolderMap } from '../../protocol';
import { post } from '../host';
import { Fold, Icon, Output } from '../ui/controls';
import { formatFileCount } from '../ui/labels';
import './map-card.css';

const CHARTED_LANGUAGES = 5;

function size(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  return `${+(bytes / 1000 ** power).toFixed(1)} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

export function MapCard({ map }: { map: FolderMap }): VNode {
  const charted = map.languages.slice(0, CHARTED_LANGUAGES);
  const rest = map.languages.slice(CHARTED_LANGUAGES).reduce((sum, { bytes }) => sum + bytes, 0);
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
      <Paths title={l10n.t('Manifests')} paths={map.manifests} />
      <Paths title={l10n.t('Entry points')} paths={map.entryPoints} />
      <Fold summary={l10n.t('Tree')}>
        <Output>{map.tree}</Output>
      </Fold>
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
