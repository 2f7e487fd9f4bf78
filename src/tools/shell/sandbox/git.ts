import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { attempt } from '../../../common/attempt';
import { isFolder, isInside, readText, resolveExisting } from './policy';

/** The user's settings that decide what Git reports. Others can hold tokens or start programs. */
const KEPT_SETTINGS =
  /^(user\.(name|email)|init\.defaultbranch|safe\.directory|core\.(autocrlf|eol|safecrlf|filemode|ignorecase|quotepath|whitespace|excludesfile|attributesfile)|diff\.(algorithm|renames)|status\.\w+|filter\.lfs\.\w+)$/;
const NOTHING = { stdout: '' };
const ASSUME_UNCHANGED = 0x8000;
const EXTENDED = 0x4000;

export interface Repository {
  /** The folder that holds `.git`. */
  top: string;
  /** Where its index is. For a worktree or a submodule, that is outside `top`. */
  folder: string;
  /** Where its objects and settings are. */
  common: string;
}

export function openRepository(top: string): Repository | undefined {
  const pointer = /^gitdir: (.+)/.exec(readText(join(top, '.git')))?.[1];
  const [folder] = resolveExisting([resolve(top, pointer?.trim() ?? '.git')]);
  if (!folder || !existsSync(join(folder, 'HEAD'))) return undefined;
  const [common] = resolveExisting([resolve(folder, readText(join(folder, 'commondir')).trim())]);
  return common && isFolder(join(common, 'objects')) ? { top, folder, common } : undefined;
}

/** The repository that holds `root`, and the paths outside `root` that Git reads for it. */
export function findEnclosing(
  root: string,
  home: string,
): { repository: Repository; paths: string[] } | undefined {
  const paths: string[] = [];
  // A repository of the whole home folder is not the project's.
  for (let top = root; !isInside(top, home) && top !== dirname(top); top = dirname(top)) {
    if (top !== root) paths.push(join(top, '.gitignore'), join(top, '.gitattributes'));
    const repository = openRepository(top);
    if (!repository) continue;
    const { folder, common } = repository;
    const borrowed = readText(join(common, 'objects/info/alternates'))
      .split('\n')
      .filter((line) => basename(line) === 'objects')
      .map((line) => resolve(common, 'objects', line));
    return { repository, paths: [...paths, join(top, '.git'), folder, common, ...borrowed] };
  }
  return undefined;
}

/** A remote's address in these may hold a password. */
export function listGitConfigs(roots: string[]): string[] {
  return roots
    .flatMap((root) => findEnclosing(root, homedir())?.repository.common ?? [])
    .map((common) => join(common, 'config'));
}

/** The harmless part of the user's Git settings as a file's text, and the files that it names. */
export async function readGitSettings(
  env: NodeJS.ProcessEnv,
  home: string,
  cwd: string,
): Promise<{ text: string; paths: string[] }> {
  const folder = join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'git');
  const files = [join(home, '.gitconfig'), join(folder, 'config'), env.GIT_CONFIG_GLOBAL ?? ''];
  const { HOME, PATH, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL } = env;
  const options = { env: { HOME, PATH, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL }, cwd, timeout: 2_000 };
  const listing = ['config', '--global', '--includes', '--list', '-z'];
  const { stdout } = files.some(existsSync)
    ? await promisify(execFile)('git', listing, options).catch(() => NOTHING)
    : NOTHING;
  const settings = [
    ['core.excludesfile', join(folder, 'ignore')],
    ['core.attributesfile', join(folder, 'attributes')],
    ...stdout.split('\0').map((setting) => setting.split('\n')),
  ].filter(([name = '']) => KEPT_SETTINGS.test(name));
  const sections = settings.map(([name = '', value = 'true']) => {
    const [section, ...rest] = name.split('.');
    const heading = rest.length > 1 ? `${section} "${rest[0]}"` : section;
    return `[${heading}]\n${rest.at(-1)} = ${JSON.stringify(value)}\n`;
  });
  const paths = settings
    .filter(([name]) => name?.endsWith('sfile'))
    .map(([, path = '']) => resolve(home, path.replace(/^~\//, '')));
  return { text: sections.join(''), paths: paths.filter((path) => !isFolder(path)) };
}

/**
 * A copy of the index in which the files that the sandbox does not show count as unchanged, or
 * nothing if it tracks none. Git would otherwise report them as changed or deleted.
 * The format is described in gitformat-index(5).
 */
export function maskIndex(
  { top, folder, common }: Repository,
  isOutOfSight: (path: string) => boolean,
): Buffer | undefined {
  return attempt(() => {
    const index = readFileSync(join(folder, 'index'));
    const isSha256 = /objectformat\s*=\s*sha256/i.test(readText(join(common, 'config')));
    const hashBytes = isSha256 ? 32 : 20;
    let isMasked = false;
    for (const { name, flagsAt } of listEntries(index, hashBytes)) {
      if (!name || !isOutOfSight(`${top}/${name}`)) continue;
      index.writeUInt16BE(index.readUInt16BE(flagsAt) | ASSUME_UNCHANGED, flagsAt);
      isMasked = true;
    }
    if (!isMasked) return undefined;
    const body = index.subarray(0, -hashBytes);
    const hash = createHash(isSha256 ? 'sha256' : 'sha1').update(body);
    return Buffer.concat([body, hash.digest()]);
  });
}

function* listEntries(index: Buffer, hashBytes: number) {
  const sharesPrefixes = index.readUInt32BE(4) === 4;
  let name: Buffer = Buffer.alloc(0);
  for (let start = 12, left = index.readUInt32BE(8); left > 0; left--) {
    const flagsAt = start + 40 + hashBytes;
    let at = flagsAt + (index.readUInt16BE(flagsAt) & EXTENDED ? 4 : 2);
    let dropped = sharesPrefixes ? -1 : name.length;
    for (let more = sharesPrefixes; more; at++) {
      dropped = (dropped + 1) * 128 + (index.readUInt8(at) & 127);
      more = index.readUInt8(at) > 127;
    }
    const end = index.indexOf(0, at);
    const own = index.subarray(at, end);
    name = sharesPrefixes ? Buffer.concat([name.subarray(0, name.length - dropped), own]) : own;
    yield { name: name.toString(), flagsAt };
    start = sharesPrefixes ? end + 1 : start + ((end - start + 8) & ~7);
  }
}
