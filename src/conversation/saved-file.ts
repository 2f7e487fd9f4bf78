import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isRecord, tryParse } from '../common/json';
import { refuseNewer } from '../common/stored-format';

const FORMAT = 1;

/** A small JSON file that is replaced whole. */
export class SavedFile<T extends object> {
  constructor(private readonly file: string) {}

  /** Undefined if it is missing or damaged. Throws for a newer format. */
  read(): T | undefined {
    const saved = existsSync(this.file) && tryParse(readFileSync(this.file, 'utf8'));
    if (!isRecord(saved)) return undefined;
    const { format, ...value } = saved;
    refuseNewer(this.file, format, FORMAT);
    return format === FORMAT ? (value as T) : undefined;
  }

  write(value: T): void {
    if (JSON.stringify(this.read()) === JSON.stringify(value)) return;
    mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    const next = `${this.file}.${process.pid}`;
    writeFileSync(next, JSON.stringify({ format: FORMAT, ...value }), { mode: 0o600 });
    renameSync(next, this.file);
  }
}
