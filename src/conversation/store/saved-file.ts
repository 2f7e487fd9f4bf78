import { existsSync, readFileSync } from 'node:fs';
import { isRecord, tryParse } from '../../common/json';
import { replaceFileSync } from '../../common/replace-file';
import { refuseNewer } from '../../common/stored-format';

const FORMAT = 1;

/** A small JSON file that is replaced whole. */
export class SavedFile<T extends object> {
  constructor(private readonly file: string) {}

  /** Undefined if it is missing or damaged. Throws for a newer format. */
  read(): T | undefined {
    return this.load();
  }

  write(value: T): void {
    if (JSON.stringify(this.load()) === JSON.stringify(value)) return;
    replaceFileSync(this.file, JSON.stringify({ format: FORMAT, ...value }));
  }

  private load(): T | undefined {
    const saved = existsSync(this.file) && tryParse(readFileSync(this.file, 'utf8'));
    if (!isRecord(saved)) return undefined;
    const { format, ...value } = saved;
    refuseNewer(this.file, format, FORMAT);
    return format === FORMAT ? (value as T) : undefined;
  }
}

/** Gives back what this window wrote, whatever another window has written over it since. */
export class RememberedFile<T extends object> extends SavedFile<T> {
  private written?: T;

  override read(): T | undefined {
    return this.written ?? super.read();
  }

  override write(value: T): void {
    super.write(value);
    this.written = value;
  }
}
