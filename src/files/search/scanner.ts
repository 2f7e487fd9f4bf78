import { stat } from 'node:fs/promises';
import { join, posix, sep } from 'node:path';
import { createPacer } from '../../common/pace';
import type { Git } from '../../git/git';
import type { Confinement } from '../confinement';
import type { Editor } from '../editor';
import type { Selection } from '../naming/glob';
import { holds, joinShown, nameInside, placeBelow, type Place } from '../paths';
import { openShownText } from '../text-file';
import type { FolderEntry, Match, Query } from '../types';
import { builtInEngine } from './built-in';
import { DEPENDENCY_FOLDERS } from './dependencies';
import type { Decoding, Engine } from './engine';
import { Folder } from './folder';
import { matchFiles } from './match-files';
import { ripgrepEngine } from './ripgrep';

const NAMES_AT_ONCE = 500;

/** Listing and searching. Secrets, unsaved text and links are handled here, for either engine. */
export class Scanner {
  constructor(
    private readonly confinement: Confinement,
    private readonly editor: Editor,
    private readonly ripgrep: () => Promise<string | undefined>,
    private readonly getDecoding: (place: Place) => Decoding,
    private readonly git?: Git,
  ) {}

  async list(place: Place): Promise<FolderEntry[]> {
    const { folder, isSecret } = await this.enter(place);
    return (await folder.entries()).map((entry) => ({ ...entry, secret: isSecret(entry.name) }));
  }

  async *files(place: Place, signal: AbortSignal): AsyncGenerator<Place> {
    const { folder, isSecret, below } = await this.enter(place);
    const pace = createPacer(signal);
    // Not `placeBelow`, whose normalising is slow over a large workspace.
    const real = join(place.real, sep);
    const path = join(place.path, sep);
    for await (const names of (await this.engine()).files(folder, signal)) {
      for (const [index, name] of names.map(below).entries()) {
        if (index % NAMES_AT_ONCE === 0) await pace();
        if (name === '') yield place;
        else if (!isSecret(name)) {
          const native = name.replaceAll('/', sep);
          yield { real: real + native, path: path + native, shown: joinShown(place.shown, name) };
        }
      }
    }
  }

  async *search(
    selections: readonly Selection[],
    query: Query,
    signal: AbortSignal,
  ): AsyncGenerator<Match> {
    // Links are followed only inside the roots, so a search of all roots covers their targets.
    const isEverything = this.confinement.roots.every((root) =>
      selections.some(({ place }) => nameInside(root.path, place.path) === ''),
    );
    const searched: Place[] = [];
    const isNew = (place: Place) => !searched.some((earlier) => holds(earlier, place));
    const queue = [...selections];
    let found = 0;
    const done = new AbortController();
    const whileNeeded = AbortSignal.any([signal, done.signal]);
    try {
      for (const selection of queue) {
        const { place } = selection;
        if (!isNew(place)) continue;
        // Alongside the search, so that it adds no time.
        const links = isEverything ? [] : this.findOutwardLinks(place, whileNeeded).catch(() => []);
        for await (const match of this.searchOne(selection, query, whileNeeded)) {
          if (!isNew(match.place)) continue;
          yield match;
          if (++found >= query.limit) return;
        }
        searched.push(place);
        queue.push(...(await links).map((target) => ({ ...selection, place: target })));
      }
    } finally {
      done.abort();
    }
  }

  private async *searchOne(selection: Selection, query: Query, signal: AbortSignal) {
    const { place, includes, ending } = selection;
    const { folder, isSecret, below } = await this.enter(place);
    const engine = await this.engine();
    const decoding = this.getDecoding(place);
    const open = (file: Place) => openShownText(this.editor, file, signal);
    if ((await stat(place.real).catch(() => undefined))?.isFile()) {
      const named = includes(place.shown) ? [place] : [];
      yield* matchFiles(engine, named, open, query, signal);
      return;
    }

    const isWanted = (name: string) =>
      includes(joinShown(place.shown, below(name))) && !isSecret(below(name));
    const unsaved = this.editor
      .unsavedFiles()
      .filter((real) => nameInside(place.real, real))
      .map((real) => nameInside(folder.base.root, real)!);
    async function* findCandidates(top: Folder) {
      for (const name of unsaved) {
        if (isWanted(name) && (await top.reaches(name))) yield placeBelow(place, below(name));
      }
      for await (const names of engine.candidates(top, { ...query, decoding, ending }, signal)) {
        const wanted = names.filter((name) => !unsaved.includes(name) && isWanted(name));
        yield* wanted.map((name) => placeBelow(place, below(name)));
      }
    }
    // One file that is gone or locked must not end the search of a folder.
    const openIfAble = (file: Place) => open(file).catch(() => []);
    const searchIn = (top: Folder) =>
      matchFiles(engine, findCandidates(top), openIfAble, query, signal);

    let isFound = false;
    for await (const match of searchIn(folder)) {
      isFound = true;
      yield match;
    }
    // A folder that was named, such as `dist`, is searched even if its contents are ignored.
    const glob = query.glob ?? '';
    const isNamed = folder.name !== '' || /^[^!]*\w\/|^[^!*?{]+$/.test(glob);
    if (isFound || !isNamed) return;
    for await (const names of engine.files(folder, signal)) {
      if (names.some((name) => !posix.basename(name).startsWith('.') && isWanted(name))) return;
    }
    yield* searchIn(folder.unfiltered(DEPENDENCY_FOLDERS.filter((name) => !glob.includes(name))));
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
      folder: await Folder.at(root, name, this.git),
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
