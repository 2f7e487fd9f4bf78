import * as l10n from '@vscode/l10n';

/** A file from a later release is neither read nor written, so nothing in it can be lost. */
export function refuseNewer(file: string, format: unknown, supported: number): void {
  if (typeof format !== 'number' || !(format > supported)) return;
  throw new Error(l10n.t('{0} has format {1}, from a newer Loupe. Update Loupe.', file, format));
}
