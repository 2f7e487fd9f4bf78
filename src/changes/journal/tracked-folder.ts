import { lstatSync, readFileSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as l10n from '@vscode/l10n';
import { unlessMissing } from '../../common/missing';
import { createPacer } from '../../common/pace';
import type { Editor } from '../../files/editor';
import { decode, decodeFile } from '../../files/encoding';
import { placeBelow, type Place } from '../../files/paths';
import { hasEarlyNul } from '../../files/text-stream';
import { MAX_FILE_BYTES } from '../../files/types';
import type { Git, GitState } from '../../git/git';
import type { ProgressReporter } from '../progress';
import { listBlobs, type Entry } from './entries';
import type { Journal } from './journal';
import type { JournalState } from './state';
import {
  hashBytes,
  isFile,
  isIdentical,
  isSameMode,
  type FileVersion,
  type Hash,
  type Version,
} from './version';

const MAX_SYNC_READ_BYTES = 2 ** 20;

/** A workspace folder and its journal, for one piece of work under the journal's lock. */
export class TrackedFolder {
  /** Contents that the archive lacks. Only those that an entry names are stored. */
  private readonly staged = new Map<Hash, Uint8Array>();
  /** Await it for each of many files. */
  readonly pace = createPacer();
  /** Set where someone is waiting to see how many files are done. */
  progress?: ProgressReporter;

  constructor(
    readonly journal: Journal,
    readonly root: Place,
    readonly editor: Editor,
    private readonly git?: Git,
  ) {}

  get state(): JournalState {
    return this.journal.state;
  }

  locate(path: string): Place {
    return placeBelow(this.root, path);
  }

  async readGit(): Promise<GitState | undefined> {
    return this.git?.read(this.root.real);
  }

  append(...entries: Entry[]): Promise<void> {
    const named = new Set(entries.flatMap(listBlobs));
    const blobs = new Map([...this.staged].filter(([hash]) => named.has(hash)));
    return this.journal.append(blobs, entries);
  }

  /** What the user sees at `path`: an unsaved document, or else the disk. */
  async read(path: string): Promise<Version> {
    const text = this.editor.unsavedText(this.locate(path).real);
    return text === undefined ? this.readDisk(path) : this.stageText(text);
  }

  /** Throws for what no version can hold. */
  async readDisk(path: string): Promise<Version> {
    await this.pace();
    const { real, shown } = this.locate(path);
    const stats = statExactly(real);
    if (!stats) return null;
    if (stats.isSymbolicLink()) return { link: readlinkSync(real) };
    if (stats.isDirectory()) return { folder: true, mode: getPermissions(stats) };
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) {
      throw new Error(l10n.t('{0} is too large to keep, or is not an ordinary file.', shown));
    }
    return { ...this.stage(await readContent(real, stats)), ...describeFile(stats) };
  }

  stage(bytes: Uint8Array): FileVersion {
    const blob = hashBytes(bytes);
    if (!this.journal.archive.has(blob)) this.staged.set(blob, bytes);
    return { blob };
  }

  /** `like` gives the mode and the encoding. */
  stageText(text: string, like?: Version): FileVersion {
    return { ...(isFile(like) && like), ...this.stage(Buffer.from(text)), isText: true };
  }

  async load({ blob }: FileVersion): Promise<Uint8Array> {
    return this.staged.get(blob) ?? this.journal.archive.load(blob);
  }

  /** Undefined unless it is a file of text. */
  async loadText(path: string, version: Version): Promise<string | undefined> {
    if (!isFile(version)) return undefined;
    const bytes = await this.load(version);
    if (version.isText) return Buffer.from(bytes).toString();
    const text = version.encoding
      ? decode(bytes, version.encoding)
      : await decodeFile(this.editor, this.locate(path).path, bytes);
    return hasEarlyNul(text) ? undefined : text;
  }

  async isSame(path: string, a: Version, b: Version): Promise<boolean> {
    return isSameMode(a, b) && this.hasSameContent(path, a, b);
  }

  /** Modes aside. */
  async hasSameContent(path: string, a: Version, b: Version): Promise<boolean> {
    if (!isFile(a) || !isFile(b)) return isIdentical(withoutMode(a), b);
    if (a.isText === b.isText) return a.blob === b.blob;
    return (await this.loadText(path, a)) === (await this.loadText(path, b));
  }
}

function withoutMode(version: Version): Version {
  return version && !('link' in version) ? { ...version, mode: undefined } : version;
}

/** For a small file, the thread pool costs several times what the reading does. */
export async function readContent(real: string, { size }: Stats): Promise<Buffer> {
  return size > MAX_SYNC_READ_BYTES ? readFile(real) : readFileSync(real);
}

export function getPermissions({ mode }: Stats): number {
  return mode & 0o7777;
}

export function describeFile(stats: Stats): Omit<FileVersion, 'blob'> {
  return { mode: getPermissions(stats), ...(stats.nlink > 1 && { isShared: true }) };
}

/** The same wherever the file is moved. An inode alone is soon given to another file. */
export function getIdentity({ ino, birthtimeMs }: Stats): string {
  return `${ino} ${birthtimeMs}`;
}

/** Nothing is at a path that leads through a link, or that finds a name in another letter case. */
export function statExactly(real: string): Stats | undefined {
  try {
    const stats = lstatSync(real);
    return isReal(stats.isSymbolicLink() ? dirname(real) : real) ? stats : undefined;
  } catch (error) {
    return unlessMissing(error as NodeJS.ErrnoException);
  }
}

function isReal(path: string): boolean {
  return realpathSync.native(path).normalize() === path.normalize();
}
