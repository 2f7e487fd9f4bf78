import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  readdirSync,
  realpathSync,
  type Dirent,
} from 'node:fs';
import { join } from 'node:path';
import { hasProtectedName } from '../../changes/protected-files';
import { createPacer } from '../../common/pace';
import { secretMatcher } from '../../files/secret-files';

/** A folder that changed this recently could change again without its time doing so. */
const CLOCK_TICK_MS = 2_000;
/** Named by Git's users and hashes, so nothing in them is what its name suggests. */
const GIT_STORE = /(^|\/)\.git\/(.*\/)?(objects|refs|logs)$/;
/** Public certificates, without which Python's HTTP libraries cannot be imported. */
const PUBLIC_BUNDLE = /\/certifi\/cacert\.pem$/;
/** Vite, and so Vitest, compiles its configuration there and has no setting for the place. */
const CACHE = /(^|\/)node_modules\/\.vite-temp$/;

export interface SensitivePath {
  /**
   * `secret` and `protected` are the topmost such paths, and `secret-content` is a file in a secret
   * folder. A `channel` is a socket or a named pipe. A `closed` folder could not be listed. A
   * `cache` is a folder that a tool must write even to run tests that write nothing.
   */
  kind: 'secret' | 'secret-content' | 'protected' | 'channel' | 'closed' | 'cache';
  /** Absolute. Only its last part may be a link. */
  path: string;
}

export interface SensitivePaths {
  found: SensitivePath[];
  /** False if time ran out. The shallowest folders come first. */
  complete: boolean;
}

interface Folder {
  path: string;
  /** From the root. */
  name: string;
  isSecret: boolean;
  isProtected: boolean;
}

interface Listing {
  stamp?: string;
  folders: Folder[];
  found: SensitivePath[];
}

/** Finds what commands must be kept from, ignored or not. Lists only the folders that changed. */
export class SensitivePathScanner {
  private readonly listings = new Map<string, Map<string, Listing>>();
  readonly isSecretName: (name: string) => boolean;

  constructor(readonly secretFiles: readonly string[]) {
    this.isSecretName = secretMatcher(secretFiles);
  }

  async scan(roots: string[], ms: number): Promise<SensitivePaths> {
    const deadline = performance.now() + ms;
    const pace = createPacer();
    const found: SensitivePath[] = [];
    for (const root of roots.filter(existsSync).map((path) => realpathSync(path))) {
      const known = this.listings.get(root) ?? new Map<string, Listing>();
      this.listings.set(root, known);
      const queue: Folder[] = [{ path: root, name: '', isSecret: false, isProtected: false }];
      for (const folder of queue) {
        if (performance.now() > deadline) return { found, complete: false };
        await pace();
        const listing = this.list(folder, known.get(folder.name));
        known.set(folder.name, listing);
        for (const each of listing.found) found.push(each);
        for (const below of listing.folders) queue.push(below);
      }
    }
    return { found, complete: true };
  }

  private list(folder: Folder, known?: Listing): Listing {
    try {
      // Synchronous calls take a fraction of the time of the thread pool's.
      const { ino, ctimeMs } = lstatSync(folder.path);
      const stamp = `${ino} ${ctimeMs}`;
      if (known?.stamp === stamp) return known;
      // Names that can be listed but not reached could not be masked.
      accessSync(folder.path, constants.X_OK);
      const isSettled = Date.now() - ctimeMs > CLOCK_TICK_MS;
      const entries = readdirSync(folder.path, { withFileTypes: true });
      return { ...this.classify(folder, entries), ...(isSettled && { stamp }) };
    } catch {
      return { folders: [], found: [{ kind: 'closed', path: folder.path }] };
    }
  }

  private classify(parent: Folder, entries: Dirent[]): Listing {
    const listing: Listing = { folders: [], found: [] };
    // A Python environment that is named `.env` holds code, not values.
    if (parent.isSecret && entries.some(({ name }) => name === 'pyvenv.cfg')) return listing;
    for (const entry of entries) {
      const name = parent.name ? `${parent.name}/${entry.name}` : entry.name;
      const note = (kind: SensitivePath['kind']) =>
        listing.found.push({ kind, path: join(parent.path, entry.name) });
      const isSecret = parent.isSecret || (this.isSecretName(name) && !PUBLIC_BUNDLE.test(name));
      const isProtected = parent.isProtected || hasProtectedName(name);
      if (parent.isSecret) note('secret-content');
      else if (isSecret) note('secret');
      else if (entry.isSocket() || entry.isFIFO()) note('channel');
      else if (isProtected && (!parent.isProtected || entry.isSymbolicLink())) note('protected');
      else if (entry.isDirectory() && CACHE.test(name)) note('cache');
      if (entry.isDirectory() && !GIT_STORE.test(name)) {
        listing.folders.push({ path: join(parent.path, entry.name), name, isSecret, isProtected });
      }
    }
    return listing;
  }
}

export function pickPaths({ found }: SensitivePaths, ...kinds: SensitivePath['kind'][]): string[] {
  return found.filter(({ kind }) => kinds.includes(kind)).map(({ path }) => path);
}
