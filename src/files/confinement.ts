import { lstat, stat } from 'node:fs/promises';
import { isAbsolute, join, resolve, sep } from 'node:path';
import * as l10n from '@vscode/l10n';
import { unlessMissing } from '../common/missing';
import { joinShown, nameInside, realPath, type Place, type Root } from './paths';
import { secretMatcher } from './secret-files';

const MAX_GUESSED_DEPTH = 12;
export const FIND_IT =
  'Find the file with search, giving only a pattern for text in it, or with list_directory.';

/** Between runs it is the user who reads this, so it is in their language. */
export class FolderGone extends Error {}

/** Decides which paths the tools may reach. */
export class Confinement {
  readonly roots: readonly Root[];
  private readonly isSecretName: (path: string) => boolean;

  constructor(roots: readonly Root[], secretFiles: readonly string[]) {
    this.roots = namedApart(roots);
    this.isSecretName = secretMatcher(secretFiles);
  }

  /** Takes `path` letter for letter. Errors speak of `input`, which is how it was written. */
  async resolve(path: string, input = path): Promise<Place> {
    if (path.includes('\0')) throw new Error('A path cannot hold a NUL character.');
    const spelled = await this.absolute(path);
    const outside = async () =>
      new Error(`${input} is outside the workspace. ${await this.suggestPath(spelled)}`);
    // Merely looking at a network path would make Windows sign in to that host.
    if (spelled.startsWith('\\\\') && !this.roots.some((root) => root.path.startsWith('\\\\'))) {
      throw await outside();
    }
    const real = await realPath(spelled);
    const [bySpelling, byTarget] = await Promise.all([
      this.findNames(spelled, (root) => root),
      this.findNames(real, realPath),
    ]);
    if (!byTarget[0]) {
      const link = `${input} leads through a link to outside the workspace, so it is not followed.`;
      throw bySpelling[0] ? new Error(link) : await outside();
    }
    if ([...bySpelling, ...byTarget].some(({ name }) => this.isSecretName(name))) {
      throw new Error(
        `${input} is withheld as a secret (loupe.secretFiles). Ask the user for what you need.`,
      );
    }
    const { root, name } = bySpelling[0] ?? byTarget[0];
    await requireFolder(root);
    const shown = this.roots.length > 1 ? joinShown(root.name, name) : name || '.';
    return { real, path: join(root.path, name), shown };
  }

  /** Tests names below `folder` that pass through no link, without a visit to the disk for each. */
  async createSecretTest(folder: Place): Promise<(name: string) => boolean> {
    const names = [
      ...(await this.findNames(folder.path, (path) => path)),
      ...(await this.findNames(folder.real, realPath)),
    ];
    const prefixes = [...new Set(names.map(({ name }) => name))];
    return (name) => prefixes.some((prefix) => this.isSecretName(joinShown(prefix, name)));
  }

  /** The real path of the innermost root that holds the place, and the way down from there. */
  async locate({ real, shown }: Place): Promise<{ root: string; name: string }> {
    const [found] = await this.findNames(real, realPath);
    if (!found) throw new Error(`${shown} is no longer in the workspace.`);
    await requireFolder(found.root);
    return { root: await realPath(found.root.path), name: found.name };
  }

  private async absolute(input: string): Promise<string> {
    const [first, second] = this.roots;
    if (!first) throw new Error('No folder is open. Ask the user to open one.');
    if (!second || isAbsolute(input)) return resolve(first.path, input);
    for (const root of this.roots) {
      const name = nameInside(join(sep, root.name), join(sep, input));
      if (name !== undefined) return join(root.path, name);
    }
    const climbed = this.roots.find(({ name }) => input.startsWith(`${name}/`));
    if (climbed) return join(climbed.path, input.slice(climbed.name.length));
    const candidates = this.roots.map(({ path }) => resolve(path, input));
    const entries = await Promise.all(candidates.map((path) => lstat(path).catch(unlessMissing)));
    const [only, other] = candidates.filter((_, index) => entries[index]);
    if (only && !other) return only;
    const choices = this.roots.map(({ name }) => joinShown(name, input)).join(' or ');
    throw new Error(`${input} is ambiguous: start with the folder's name, as in ${choices}.`);
  }

  /** What `path` is called in each root that holds it, innermost first. */
  private async findNames(path: string, locate: (root: string) => string | Promise<string>) {
    const names: { root: Root; name: string }[] = [];
    for (const root of this.roots) {
      const name = nameInside(await locate(root.path), path);
      if (name !== undefined) names.push({ root, name });
    }
    return names.sort((a, b) => a.name.length - b.name.length);
  }

  /** Models put an invented folder, such as `/home/user`, before a path that is right. */
  private async suggestPath(outside: string): Promise<string> {
    const segments = outside.split(sep).slice(1).slice(-MAX_GUESSED_DEPTH);
    for (; segments[0]; segments.shift()) {
      const place = await this.resolve(segments.join('/')).catch(() => undefined);
      if (place && (await lstat(place.real).catch(() => undefined))) {
        return `If you mean the one inside, call again with {"path": ${JSON.stringify(place.shown)}}.`;
      }
    }
    return FIND_IT;
  }
}

/** Otherwise a write would bring a deleted or unmounted folder back, with one file in it. */
async function requireFolder({ path }: Root): Promise<void> {
  if (await stat(path).catch(unlessMissing)) return;
  throw new FolderGone(
    l10n.t(
      'The workspace folder {0} no longer exists. Put it back, or open it where it is now.',
      path,
    ),
  );
}

/** The editor allows two folders of one name, but a path must tell them apart. */
function namedApart(roots: readonly Root[]): Root[] {
  const taken = new Set<string>();
  return roots.map((root) => {
    let name = root.name;
    for (let copy = 2; taken.has(name); copy++) name = `${root.name}-${copy}`;
    taken.add(name);
    return { ...root, name };
  });
}
