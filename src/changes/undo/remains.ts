import * as l10n from '@vscode/l10n';
import { clip } from '../../common/clip';
import type { GitState } from '../../git/git';
import { readGitFolder } from '../../git/git-folder';
import type { Difference } from '../../git/repository';
import { readFromGit } from '../git-content';
import type { GitEffects, Run } from '../journal/entries';
import { listSources } from '../journal/runs';
import type { TrackedFolder } from '../journal/tracked-folder';
import type { Change } from '../journal/version';
import { revertSteps } from '../revert';

const MAX_PATHS_CHARS = 400;

/** The steps at each path. */
type Steps = ReadonlyMap<string, readonly Change[]>;

/** What a run did that is in no file that Undo knows. Asks git nothing. */
export function describeUnseen({ unknown, hasJob }: Pick<Run, 'unknown' | 'hasJob'>): string[] {
  const sentences = [
    unknown && l10n.t('Commands may have changed files that are not listed.'),
    hasJob && l10n.t('Undo does not cover what its background job writes.'),
  ];
  return sentences.filter((sentence) => sentence !== undefined);
}

/** What will be left of a run once its files are taken back, a sentence each. */
export async function describeRemains(folder: TrackedFolder, run: Run): Promise<string[]> {
  return [...describeUnseen(run), ...(await describeInGit(folder, run).catch(describeUnread))];
}

export async function describeStaged(folder: TrackedFolder, steps: Steps): Promise<string[]> {
  const git = steps.size > 0 ? await folder.readGit() : undefined;
  if (!git) return [];
  return listStaged(folder, git, steps).then((paths) => sayStaged(folder, paths), describeUnread);
}

async function listStaged(folder: TrackedFolder, git: GitState, steps: Steps) {
  return listHeld(folder, git, steps, await git.repository.compare(git.head));
}

function sayStaged(folder: TrackedFolder, paths: string[]): string[] {
  if (paths.length === 0) return [];
  const all = join(folder, paths);
  return [l10n.t('Changes to {0} stay staged. “git restore --staged” unstages them.', all)];
}

function describeUnread(): string[] {
  return [
    l10n.t('Git could not be asked, so what is staged or committed may still hold the changes.'),
  ];
}

async function describeInGit(folder: TrackedFolder, run: Run): Promise<string[]> {
  const steps = followSteps(folder, run);
  const git = await folder.readGit();
  const staged = git ? await listStaged(folder, git, steps) : [];
  const effects = run.git ? await describeEffects(folder, run.git, git, new Set(staged)) : [];
  if (!git) {
    const found = readGitFolder(folder.root.real);
    // Another branch is a warning of its own.
    const hasChanged =
      found && found.stamp !== run.stamp && found.branch === (run.branch ?? found.branch);
    return hasChanged || run.git?.unread ? [...effects, ...describeUnread()] : effects;
  }
  const held = await listHeld(
    folder,
    git,
    steps,
    await git.repository.compareSince(run.head, git.head),
  );
  const committed = l10n.t(
    'Changes to {0} are committed, and the commit stays.',
    join(folder, held),
  );
  return [
    ...effects,
    ...(run.git?.unread ? describeUnread() : []),
    ...sayStaged(folder, staged),
    ...(held.length > 0 ? [committed] : []),
  ];
}

/** The run's steps, also at each path to which a later run moved the file. Git may have it there. */
function followSteps({ state }: TrackedFolder, run: Run): Steps {
  const steps = new Map([...run.files].map(([path, file]) => [path, file.steps]));
  const later = [...state.runs.values()].filter(({ changedAt }) => changedAt > run.changedAt);
  for (const { files } of later) {
    for (const [path, file] of files) {
      const source = listSources(file).find((each) => steps.get(each)?.at(-1)?.after);
      if (source && !steps.has(path)) steps.set(path, steps.get(source)!);
    }
  }
  return steps;
}

/** The paths at which git's content has, or may have, something of the steps in it. */
async function listHeld(
  folder: TrackedFolder,
  git: GitState,
  steps: Steps,
  differences: ReadonlyMap<string, Difference>,
): Promise<string[]> {
  const paths = [...steps.keys()].filter((path) => differences.has(path));
  const getId = (path: string) => differences.get(path)?.after;
  const read = await readFromGit(folder, git, paths.map(getId));
  const held: string[] = [];
  for (const path of paths) {
    const stored = read(getId(path));
    const lacksThem = await revertSteps(folder, path, steps.get(path)!, stored).then(
      (without) => folder.hasSameContent(path, stored, without),
      () => false,
    );
    if (!lacksThem) held.push(path);
  }
  return held;
}

/** Those of a run's effects on the repository that still stand. */
async function describeEffects(
  folder: TrackedFolder,
  { branch, head, staged = [] }: GitEffects,
  git: GitState | undefined,
  namedApart: ReadonlySet<string>,
): Promise<string[]> {
  const sentences: string[] = [];
  if (branch && readGitFolder(folder.root.real)?.branch !== branch[0]) {
    sentences.push(
      l10n.t(
        'Git switched from {0} to {1} during the run, and that stays. “git switch {0}” goes back.',
        ...branch,
      ),
    );
  }
  if (head && head !== git?.head) {
    sentences.push(
      l10n.t(
        'HEAD moved on from {0} during the run, and that stays. “git reset” to that commit goes back.',
        head.slice(0, 8),
      ),
    );
  }
  // What was staged and then committed is part of the commit.
  const differing = head && git ? await git.repository.compare(git.head) : undefined;
  const paths = staged
    .filter(([path, id]) => id !== (git?.index.get(path) ?? '') && !namedApart.has(path))
    .flatMap(([path]) => (differing?.has(path) === false ? [] : path));
  if (paths.length > 0) {
    sentences.push(
      l10n.t(
        'What is staged for {0} changed during the run, and that stays. See “git status”.',
        join(folder, paths),
      ),
    );
  }
  return sentences;
}

function join(folder: TrackedFolder, paths: string[]): string {
  return clip(paths.map((path) => folder.locate(path).shown).join(', '), MAX_PATHS_CHARS);
}
