import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import type { Confinement } from '../confinement';
import type { Editor } from '../editor';
import { holds, nameInside, placeBelow, type Place } from '../paths';
import { standardEncoding } from '../text-stream';
import type { FolderEntry, Match, Query } from '../types';
import { builtInEngine } from './built-in';
import type { Engine, Hit } from './engine';
import { Folder } from './folder';
import { ripgrepEngine } from './ripgrep';

/** Listing and searching. Secrets, unsaved text and links are handled here, for either engine. */
export class Scanner {
  constructor(
    private readonly confinement: Confinement,
    private readonly editor: Editor,
    private readonly ripgrep: () => Promise<string | undefined>,
  ) {}

  async list(place: Place): Promise<FolderEntry[]> {
    const { folder, isSecret } = await this.enter(place);
    return (await folder.entries()).map((entry) => ({ ...entry, secret: isSecret(entry.name) }));
  }

  async *files(place: Place, signal: AbortSignal): AsyncGenerator<Place> {
    const { folder, isSecret, below } = await this.enter(place);
    for await (const names of (await this.engine()).files(folder, signal)) {
      for (const name of names.map(below)) if (!isSecret(name)) yield placeBelow(place, name);
    }
  }

  async *search(
    places: readonly Place[],
    query: Query,
    signal: AbortSignal,
  ): AsyncGenerator<Match> {
    // Where every root is searched, so is the target of every link that may be followed.
    const isEverything = this.confinement.roots.every((root) =>
      places.some(({ path }) => nameInside(root.path, path) === ''),
    );
    const searched: Place[] = [];
    const isNew = (place: Place) => !searched.some((earlier) => holds(earlier, place));
    const queue = [...places];
    let found = 0;
    const done = new AbortController();
    const whileNeeded = AbortSignal.any([signal, done.signal]);
    try {
      for (const place of queue) {
        if (!isNew(place)) continue;
        // Alongside the search, so that it adds no time.
        const links = isEverything ? [] : this.findOutwardLinks(place, whileNeeded).catch(() => []);
        for await (const match of this.searchOne(place, query, signal)) {
          if (!isNew(match.place)) continue;
          yield match;
          if (++found >= query.limit) return;
        }
        searched.push(place);
        queue.push(...(await links));
      }
    } finally {
      done.abort();
    }
  }

  private async *searchOne(place: Place, query: Query, signal: AbortSignal) {
    const { folder, isSecret, below } = await this.enter(place);
    const engine = await this.engine();
    const encoding = standardEncoding(this.editor.defaultEncoding(place.path));
    const search = { ...query, encoding, signal };
    const fitsGlob = globMatcher(query.glob);
    const toPlace = (name: string) => placeBelow(place, below(name));
    const isWanted = (name: string) =>
      !isSecret(below(name)) && fitsGlob(below(name), toPlace(name).shown);
    const toMatch = ({ name, ...hit }: Hit): Match => ({ ...hit, place: toPlace(name) });

    const unsaved = new Set<string>();
    for (const real of this.editor.unsavedFiles()) {
      const name = nameInside(folder.root, real);
      if (!name || nameInside(place.real, real) === undefined || !isWanted(name)) continue;
      if (!folder.isIgnored && (await Folder.at(folder.root, name)).isIgnored) continue;
      unsaved.add(name);
      const text = this.editor.unsavedText(real) ?? '';
      for await (const hit of engine.searchText(name, text, search)) yield toMatch(hit);
    }
    const isWantedOnDisk = (name: string) => !unsaved.has(name) && isWanted(name);
    for await (const hit of engine.search(folder, search, isWantedOnDisk)) {
      if (isWantedOnDisk(hit.name)) yield toMatch(hit);
    }
  }

  /** The links below `place` that lead to something else in the workspace, and not back up. */
  private async findOutwardLinks(place: Place, signal: AbortSignal): Promise<Place[]> {
    const { folder, below } = await this.enter(place);
    const targets: Place[] = [];
    for await (const links of folder.walk('link', signal)) {
      for (const name of links) {
        const path = join(place.path, below(name));
        const target = await this.confinement.resolve(path).catch(() => undefined);
        if (target && !holds(target, place)) targets.push(target);
      }
    }
    return targets;
  }

  private async enter(place: Place) {
    const { root, name } = await this.confinement.locate(place);
    return {
      folder: await Folder.at(root, name),
      isSecret: await this.confinement.createSecretTest(place),
      /** Turns a name from the root into a name from `place`. */
      below: (fromRoot: string) => (name ? fromRoot.slice(name.length + 1) : fromRoot),
    };
  }

  private async engine(): Promise<Engine> {
    const program = await this.ripgrep();
    return program ? ripgrepEngine(program) : builtInEngine;
  }
}

/** A glob may start from the folder searched or from the workspace. Without `/`, it is a name. */
function globMatcher(glob: string | undefined): (below: string, shown: string) => boolean {
  if (!glob) return () => true;
  const pattern = glob.replace(/^!/, '');
  const matches = picomatch(pattern, { dot: true, flags: 's' });
  return (below, shown) => {
    const names = pattern.includes('/') ? [below, shown] : [posix.basename(shown)];
    return names.some((name) => matches(name)) === (pattern === glob);
  };
}
