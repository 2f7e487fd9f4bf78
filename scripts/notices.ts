import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './programs';

interface Locked {
  version: string;
  license?: string;
  dev?: boolean;
}

/** The licences of the libraries that may be in the bundles, each text once. */
export function thirdPartyNotices(): string {
  const lock = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'));
  const users = new Map<string, string[]>();
  for (const [path, { version, license, dev }] of Object.entries<Locked>(lock.packages)) {
    const folder = join(ROOT, path);
    if (!path || dev || !existsSync(folder)) continue;
    const texts = readdirSync(folder)
      .filter((name) => /^(licen[cs]e|notice|third.party)/i.test(name))
      .map((name) => readFileSync(join(folder, name), 'utf8').trim());
    const text = texts.join('\n\n') || `Licence: ${license}`;
    const name = `${path.replace(/.*node_modules\//, '')} ${version}`;
    users.set(text, [...(users.get(text) ?? []), name]);
  }
  return [...users].map(([text, names]) => `=== ${names.join(', ')} ===\n\n${text}\n`).join('\n');
}
