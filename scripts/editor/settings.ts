import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { applyEdits, modify, parse, type ParseError } from 'jsonc-parser';

export type Settings = Record<string, unknown>;

/** An editor with nothing in the way and nothing on the network. */
export const QUIET: Settings = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'git.openRepositoryInParentFolders': 'never',
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

/** code-server is a remote editor, so it takes `machine`-scoped settings from `Machine` alone. */
export function settingsFile(profile: string, level: 'User' | 'Machine'): string {
  return join(profile, 'data', level, 'settings.json');
}

const readText = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : '');

export function readSettings(file: string): Settings {
  const errors: ParseError[] = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const settings = parse(readText(file).trimStart(), errors, options);
  if (errors.length > 0) throw new Error(`${file} is not valid JSON. Correct it or delete it.`);
  return settings ?? {};
}

/** Keeps the file's other settings and its comments. `undefined` removes a setting. */
export function patchSettings(file: string, patch: Settings): void {
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  let text = readText(file).trimStart() || '{}';
  for (const [key, value] of Object.entries(patch)) {
    text = applyEdits(text, modify(text, [key], value, { formattingOptions }));
  }
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}
