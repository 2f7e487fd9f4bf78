import * as l10n from '@vscode/l10n';
import { clip, tail } from '../../../common/clip';
import { formatFileCount } from '../../ui/labels';
import { getName, type Box } from './boxes';
import type { Arrow, Graph } from './graph';

const MAX_TITLE_CHARS = 32;
const MAX_FOLDER_CHARS = 14;
const GENERIC_NAME = /^(?:index|__init__|mod)\./;

export function formatLineCount(lines: number): string {
  return lines === 1 ? l10n.t('1 line') : l10n.t('{0} lines', lines.toLocaleString());
}

/** A name such as `index.ts` says nothing without its folder. */
export function getFileTitle(path: string): string {
  return path
    .split('/')
    .slice(GENERIC_NAME.test(getName(path)) ? -2 : -1)
    .join('/');
}

/** The part of a path that its title leaves out. */
export function getWay(path: string, title: string): string {
  return path.slice(0, Math.max(0, path.length - title.length - 1));
}

export function getTitle({ kind, path, files }: Box): string {
  switch (kind) {
    case 'file':
      return getFileTitle(path);
    case 'folder':
      return `${getName(path)}/`;
    case 'rest':
      return l10n.t('{0} more files', files.length.toLocaleString());
  }
}

/** The name that tells a box from all others. */
export function getFullName(box: Box): string {
  if (box.kind !== 'rest') return box.id;
  return box.path ? l10n.t('{0} in {1}', getTitle(box), box.path) : getTitle(box);
}

export function formatSize({ kind, files }: Box): string {
  if (kind === 'folder') return formatFileCount(files.length);
  return formatLineCount(files.reduce((sum, { lines }) => sum + lines, 0));
}

/** The two lines of a box, on a level that shows the files of `folder`. */
export function labelBox(box: Box, folder: string): { title: string; note: string } {
  const path = box.path.slice(folder ? folder.length + 1 : 0);
  const title = getTitle({ ...box, path });
  const way = box.kind === 'rest' ? path : getWay(path, title.replace(/\/$/, ''));
  const short =
    way.length > MAX_FOLDER_CHARS ? `…${tail(`/${getName(way)}`, MAX_FOLDER_CHARS)}` : way;
  return {
    title: clip(title, MAX_TITLE_CHARS),
    note: short ? `${short}/ · ${formatSize(box)}` : formatSize(box),
  };
}

/** All that the drawing says of a box, in words. */
export function describeBox(box: Box, { arrows, entries, cyclic }: Graph): string {
  const list = (near: 'from' | 'to', far: 'from' | 'to') =>
    arrows
      .filter((arrow) => arrow[near] === box)
      .sort((a, b) => b.count - a.count)
      .map((arrow) => getFullName(arrow[far]) + (hasCount(arrow) ? ` (${arrow.count})` : ''))
      .join(', ');
  const [uses, usedBy] = [list('from', 'to'), list('to', 'from')];
  return [
    formatSize(box),
    entries.has(box) && l10n.t('Entry point'),
    cyclic.has(box) && l10n.t('In a cycle'),
    uses && l10n.t('Uses {0}', uses),
    usedBy && l10n.t('Used by {0}', usedBy),
  ]
    .filter(Boolean)
    .join('. ');
}

/** Between two files it could only be 1. */
export function hasCount({ from, to }: Arrow): boolean {
  return from.kind !== 'file' || to.kind !== 'file';
}

export function describeOmitted({ main, arrows }: Graph): string {
  if (main.length === arrows.length) return '';
  return l10n.t('The main {0} of {1} arrows', main.length, arrows.length);
}
