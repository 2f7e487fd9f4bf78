import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as l10n from '@vscode/l10n';

const FORMAT = 1;

/** A small JSON file that is replaced whole. */
export class SavedFile<T extends object> {
  constructor(private readonly file: string) {}

  /** Undefined if it is missing or damaged. Throws for a newer format. */
  read(): T | undefined {
    let saved: T & { format: number };
    try {
      saved = JSON.parse(readFileSync(this.file, 'utf8')) as typeof saved;
    } catch {
      return undefined;
    }
    const { format, ...value } = saved;
    if (format <= FORMAT) return value as T;
    throw new Error(
      l10n.t('{0} has format {1}, from a newer Loupe. Update Loupe.', this.file, format),
    );
  }

  write(value: T): void {
    if (JSON.stringify(this.read()) === JSON.stringify(value)) return;
    mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    const next = `${this.file}.${process.pid}`;
    writeFileSync(next, JSON.stringify({ format: FORMAT, ...value }), { mode: 0o600 });
    renameSync(next, this.file);
  }
}
