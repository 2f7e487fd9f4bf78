import {
  existsSync,
  mkdtempSync,
  realpathSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { SandboxAccess } from '../details';
import type { Launch } from '../process-tree';
import { pickPaths, type SensitivePaths } from '../sensitive-paths';
import { findEnclosing, maskIndex, openRepository, readGitSettings } from './git';
import {
  isInside,
  keepOutermost,
  listFoldersAbove,
  resolveExisting,
  type Backend,
  type Policy,
} from './policy';
import { buildEnvironment, findToolchains, splitPath, type Toolchains } from './toolchains';

/** Each is a mount, and bubblewrap takes at most 9,000 arguments. */
const MAX_EXCEPTIONS = 1_500;
/** How long what was learned of toolchains and Git's settings is used again. */
const FRESH_MS = 60_000;

export interface Request extends Launch {
  access: SandboxAccess;
  roots: string[];
  sensitive: SensitivePaths;
  isSecretName: (name: string) => boolean;
  /** Set whatever the list of inherited variables says. */
  variables: NodeJS.ProcessEnv;
}

interface Layout extends Toolchains {
  gitSettings: string;
}

/** Decides what a command can reach, and has the platform enforce it. */
export class Sandbox {
  private known?: { key: string; at: number; layout: Promise<Layout> };

  constructor(private readonly backend: Backend) {}

  /** Throws if the workspace cannot be guarded. Call `release` when the command has ended. */
  async confine(request: Request): Promise<{ launch: Launch; release: () => Promise<void> }> {
    const layout = await this.lookAround(request);
    const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'loupe-')));
    const release = () => rm(scratch, { recursive: true, force: true }).catch(() => undefined);
    try {
      const temporary = this.backend.createTemporary(scratch);
      const policy = buildPolicy(request, layout, scratch, temporary);
      // What runs before the sandbox closes must not come from a folder that a command can write.
      const env = { PATH: listTrustedFolders(request.env, request.roots) };
      const argv = this.backend.wrap(request.argv, policy);
      return { launch: { argv, cwd: request.cwd, env }, release };
    } catch (error) {
      await release();
      throw error;
    }
  }

  private lookAround({ argv, env, roots, cwd, isSecretName }: Request): Promise<Layout> {
    const [shell] = argv;
    const key = JSON.stringify([shell, env, roots, cwd]);
    if (this.known?.key === key && Date.now() - this.known.at < FRESH_MS) {
      return this.known.layout;
    }
    const home = getHome(env);
    const trusted = { ...env, PATH: listTrustedFolders(env, roots) };
    const layout = readGitSettings(trusted, home, cwd).then(({ text, paths }) => {
      const { readable, hidden } = findToolchains(shell, trusted, home, isSecretName);
      return { readable: [...readable, ...paths], hidden, gitSettings: text };
    });
    this.known = { key, at: Date.now(), layout };
    return layout;
  }
}

/** `PATH` without the workspace's own folders. */
export function listTrustedFolders(env: NodeJS.ProcessEnv, roots: string[]): string {
  const workspace = [...roots, ...resolveExisting(roots)];
  const isOwn = (path: string) => workspace.some((root) => isInside(root, path));
  return splitPath(env)
    .filter((folder) => ![folder, ...resolveExisting([folder])].some(isOwn))
    .join(':');
}

/** To show such a workspace would be to show everything. */
export function holdsHome(roots: string[], env: NodeJS.ProcessEnv): boolean {
  return resolveExisting(roots).some((root) => isInside(root, getRealHome(env)));
}

function getHome(env: NodeJS.ProcessEnv): string {
  return env.HOME ?? homedir();
}

function getRealHome(env: NodeJS.ProcessEnv): string {
  return resolveExisting([getHome(env)])[0] ?? getHome(env);
}

function buildPolicy(request: Request, layout: Layout, scratch: string, temporary: string): Policy {
  const { access, sensitive, env } = request;
  const roots = resolveExisting(request.roots);
  const isInWorkspace = (path: string) => roots.some((root) => isInside(root, path));
  const hidden = resolveExisting(pickPaths(sensitive, 'secret', 'channel', 'closed'));
  const guarded = pickPaths(sensitive, 'protected');
  checkGuardable(sensitive, hidden.length + (access === 'write' ? guarded.length : 0));

  const enclosing = roots.flatMap((root) => findEnclosing(root, getRealHome(env)) ?? []);
  const tops = guarded.filter((path) => basename(path) === '.git').map(dirname);
  const repositories = [
    ...new Set([...tops, ...enclosing.map(({ repository }) => repository.top)]),
  ].flatMap((top) => openRepository(top) ?? []);
  const gitFolders = repositories.flatMap(({ folder, common }) => [folder, common]);
  const readable = [...request.roots, ...enclosing.flatMap(({ paths }) => paths)];
  const shown = resolveExisting(readable);
  const replaced = repositories.flatMap((repository, number) => {
    const { top, folder } = repository;
    const isShown = shown.some((path) => isInside(path, folder));
    const secrets = hidden.filter((path) => isInside(top, path));
    if (!isShown || (isInWorkspace(top) && secrets.length === 0)) return [];
    const index = maskIndex(
      repository,
      (path) => !isInWorkspace(path) || secrets.some((secret) => isInside(secret, path)),
    );
    if (!index) return [];
    const by = join(scratch, `index-${number}`);
    const path = join(folder, 'index');
    writeFileSync(by, index);
    // Git looks inside the files that are as new as the index, since their times prove nothing.
    const seconds = Math.floor(statSync(path).mtimeMs / 1000);
    utimesSync(by, seconds, seconds);
    return { path, by };
  });

  // Renaming `.aws` would otherwise turn `.aws/credentials` into an ordinary file.
  const pinned = pickPaths(sensitive, 'secret')
    .filter((path) => !request.isSecretName(basename(path)))
    .flatMap((path) => listFoldersAbove(path).filter(isInWorkspace));
  const readOnly = keepOutermost(
    [...resolveExisting(guarded), ...gitFolders].filter(isInWorkspace),
  );
  const gitSettings = join(scratch, 'gitconfig');
  writeFileSync(gitSettings, layout.gitSettings);
  return {
    readable: [...layout.readable, ...readable, scratch],
    ...(access === 'write'
      ? { writable: keepOutermost(roots), readOnly, pinned: [...new Set(pinned)] }
      : { writable: [], readOnly: [], pinned: [] }),
    hidden: [...hidden, ...resolveExisting(layout.hidden)],
    replaced,
    caches: access === 'read' ? pickPaths(sensitive, 'cache') : [],
    scratch,
    cwd: request.cwd,
    env: {
      ...buildEnvironment(env, temporary, access === 'write'),
      // PowerShell does not start unless it can make its folders there.
      ...(basename(request.argv[0]) === 'pwsh' && {
        XDG_DATA_HOME: temporary,
        XDG_CONFIG_HOME: temporary,
      }),
      ...request.variables,
      GIT_CONFIG_GLOBAL: gitSettings,
    },
  };
}

function checkGuardable({ complete, found }: SensitivePaths, exceptions: number): void {
  // A name that is not UTF-8 reaches us garbled, so no rule can name it.
  const garbled = found.find(({ path }) => path.includes('\ufffd') && !existsSync(path));
  const cause = [
    !complete && 'the workspace is too large to search for secret files',
    exceptions > MAX_EXCEPTIONS && `the workspace has over ${MAX_EXCEPTIONS} files to guard`,
    garbled && `the name of ${garbled.path} is not UTF-8`,
  ].find(Boolean);
  if (cause) throw new Error(`Not run in the sandbox: ${cause}. It needs "access":"full".`);
}
