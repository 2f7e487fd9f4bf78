import { readdir } from 'node:fs/promises';
import { posix } from 'node:path';
import * as l10n from '@vscode/l10n';
import { attempt } from '../common/attempt';
import { groupBy } from '../common/group';
import { unlessMissing } from '../common/missing';
import { resolveEncoding } from '../files/encoding';
import type { Place } from '../files/paths';
import { getErrorMessage } from '../kernel/events';
import { encodeExactly, isWritable } from './encoding';
import type { TrackedFolder } from './journal/tracked-folder';
import {
  getMode,
  isFile,
  isFolder,
  isSameMode,
  listParents,
  type Change,
  type FileVersion,
  type Version,
} from './journal/version';
import { merge } from './merge';

/** Why a path cannot be taken back. */
export interface Obstacle {
  place: Place;
  /** For people. */
  reason: string;
  /** For a conflict in text: the file as it would be if the later changes gave way. */
  proposal?: string;
}

export class Conflict extends Error {
  constructor(readonly proposal?: string) {
    super(l10n.t('It conflicts with later changes.'));
  }
}

/** `now`, without what the change did. Throws a `Conflict` rather than lose later work. */
export async function revert(
  folder: TrackedFolder,
  { path, before, after }: Change,
  now: Version,
): Promise<Version> {
  const same = (a: Version, b: Version) => folder.hasSameContent(path, a, b);
  const mode = getMode(isSameMode(now, after) ? before : now) ?? getMode(now);
  const withMode = (version: Version) =>
    isFile(version) || isFolder(version) ? { ...version, mode } : version;
  if (await same(before, after)) return (await same(now, after)) ? withMode(now) : keepMode();
  if (await same(now, before)) return withMode(now);
  if (await same(now, after)) return isFile(now) && isFile(before) ? withMode(before) : before;

  const [wanted, base, current] = await Promise.all(
    [before, after, now].map((version) => folder.loadText(path, version)),
  );
  if (wanted === undefined || base === undefined || current === undefined) {
    throw new Conflict(before ? wanted : current && '');
  }
  let conflicts = 0;
  const text = merge(base, current, wanted, (sides) => (conflicts++, sides.wanted));
  if (conflicts > 0) throw new Conflict(text);
  return withMode(text === current ? now : folder.stageText(text, before));

  /** Only the mode had changed, and it goes back unless the file has become something else. */
  function keepMode() {
    return isFile(now) && isFile(after) ? withMode(now) : now;
  }
}

/** Reverts the net change of the steps, so that a state the run only passed through is no part of it. */
export async function revertSteps(
  folder: TrackedFolder,
  path: string,
  steps: readonly Change[],
  now: Version,
): Promise<Version> {
  let before = steps[0]?.before ?? null;
  for (const [at, { after }] of steps.entries()) {
    const next = steps[at + 1];
    before = await revert(folder, { path, before, after }, next ? next.before : now);
  }
  return before;
}

/**
 * The change from `now` to `wanted`, as it can be written: in the document if that is unsaved.
 * `left` is the file as Loupe last left it.
 */
export async function planWrite(
  folder: TrackedFolder,
  path: string,
  now: Version,
  wanted: Version,
  left: Version = null,
): Promise<Change> {
  if (await folder.isSame(path, now, wanted)) return { path, before: now, after: now };
  const { real, shown } = folder.locate(path);
  if (isFile(now) && now.isText) {
    const text = await folder.loadText(path, wanted);
    if (text === undefined) throw new Error(l10n.t('It has unsaved changes.'));
    return { path, before: now, after: folder.stageText(text) };
  }
  if (!isFile(wanted)) return { path, before: now, after: wanted };
  // A command can replace a read-only file, so that alone is no wish of the user's to protect it.
  const wasReadOnly = ((getMode(left) ?? 0o200) & 0o200) === 0;
  const isLocked = isFile(now) && isSameMode(now, wanted) && !wasReadOnly && !isWritable(real);
  if (isLocked) throw new Error(l10n.t('{0} is read-only.', shown));
  // Loading shows a damaged copy before anything is written.
  await folder.load(wanted);
  const after = wanted.isText ? await encodeText(folder, path, now, wanted) : wanted;
  return { path, before: now, after };
}

/** In an encoding that gives the file's present bytes back, so that no other byte changes. */
async function encodeText(folder: TrackedFolder, path: string, now: Version, wanted: FileVersion) {
  const { editor } = folder;
  const place = folder.locate(path);
  const [text = '', current = ''] = await Promise.all([
    folder.loadText(path, wanted),
    folder.loadText(path, now),
  ]);
  const undecoded = (some: string) => some.split('\uFFFD').length;
  const isLossy = isFile(now) && undecoded(text) > undecoded(current);
  const old = isFile(now) ? { text: current, bytes: await folder.load(now) } : undefined;
  const ofHost = await editor.getEncoding(place.path);
  const guesses = [
    wanted.encoding,
    old ? resolveEncoding(old.bytes, ofHost) : ofHost,
    editor.defaultEncoding(place.path),
  ];
  for (const encoding of isLossy ? [] : guesses.flatMap((guess) => guess ?? [])) {
    const bytes = attempt(() => encodeExactly(place, old, text, encoding));
    if (bytes)
      return { ...(isFile(now) && now), ...folder.stage(bytes), mode: wanted.mode, encoding };
  }
  throw new Conflict(text);
}

/** Gathers the changes that can be written together, and the obstacles to the others. */
export class RevertPlan {
  readonly obstacles = new Map<string, Obstacle>();
  private readonly changes = new Map<string, Change>();
  private readonly moves: [string, string][] = [];
  /** Both are made when first needed, since a plan may ask for each of thousands of paths. */
  private blocked?: Set<string>;
  private earlierByFolder?: Map<string, string[]>;

  /** `earlier` has what plans that will be written before this one leave at each path. */
  constructor(
    readonly folder: TrackedFolder,
    private readonly earlier: ReadonlyMap<string, Version> = new Map(),
  ) {}

  /** What will be at the path when this plan is written. */
  async read(path: string): Promise<Version> {
    const planned = this.earlier.get(path);
    return planned === undefined ? this.folder.read(path) : planned;
  }

  /** Two changes of one path conflict, as when two files would move back to it. */
  async add(path: string, plan: () => Promise<Change>): Promise<void> {
    await this.folder.pace();
    try {
      if (this.changes.has(path)) throw new Conflict();
      this.changes.set(path, await plan());
    } catch (error) {
      this.block(path, error);
    }
  }

  block(path: string, cause: unknown): void {
    const proposal = cause instanceof Conflict ? cause.proposal : undefined;
    const place = this.folder.locate(path);
    this.obstacles.set(path, { place, reason: getErrorMessage(cause), proposal });
    this.blocked = undefined;
  }

  /** Half of a move would leave two copies, or none. */
  tie(from: string, to: string): void {
    this.moves.push([from, to]);
  }

  async finish(): Promise<Change[]> {
    const { changes } = this;
    for (let count; count !== changes.size;) {
      count = changes.size;
      for (const path of this.listTied()) changes.delete(path);
      // Deepest first, since a folder goes only if all in it does.
      for (const path of [...changes.keys()].sort().reverse()) {
        await this.folder.pace();
        await this.fitIntoTree(changes.get(path)!).catch((error) => {
          changes.delete(path);
          this.block(path, error);
        });
      }
    }
    return [...changes.values()];
  }

  private async fitIntoTree(change: Change) {
    const { path, before, after } = change;
    if (isFolder(before) && !isFolder(after)) {
      const names = await this.list(path);
      if (names.every((name) => this.changes.get(`${path}/${name}`)?.after === null)) return;
      if (after) throw new Conflict();
      // It stays for what others have put in it, unless that is only blocked for now.
      const blocked = (this.blocked ??= this.listBlocked());
      const isBlocked = names.some((name) => blocked.has(`${path}/${name}`));
      if (isBlocked) this.changes.delete(path);
      else change.after = before;
    } else if (!before && after) {
      for (const parent of listParents(path)) {
        const planned = this.changes.get(parent);
        const version = planned ? planned.after : await this.read(parent);
        if (version && !isFolder(version)) throw new Conflict();
      }
    }
  }

  private async list(folder: string): Promise<string[]> {
    const onDisk = (await readdir(this.folder.locate(folder).real).catch(unlessMissing)) ?? [];
    this.earlierByFolder ??= groupBy(this.earlier.keys(), (path) => posix.dirname(path));
    const planned = this.earlierByFolder.get(folder) ?? [];
    const names = new Set([...onDisk, ...planned.map((path) => posix.basename(path))]);
    return [...names].filter((name) => this.earlier.get(`${folder}/${name}`) !== null);
  }

  /** The halves of each move that cannot be made. One that stays may hold up the next in a chain. */
  private listTied(): Set<string> {
    const pairs = this.moves.flatMap(([from, to]) => [
      { path: from, other: to },
      { path: to, other: from },
    ]);
    const byPath = groupBy(pairs, ({ path }) => path);
    const tied = new Set([...this.obstacles.keys()].filter((path) => byPath.has(path)));
    for (const path of tied) for (const { other } of byPath.get(path)!) tied.add(other);
    return tied;
  }

  /** The obstacles, what is tied to them, and the folders above those. */
  private listBlocked(): Set<string> {
    const paths = [...this.obstacles.keys(), ...this.listTied()];
    return new Set(paths.flatMap((path) => [path, ...listParents(path)]));
  }
}
