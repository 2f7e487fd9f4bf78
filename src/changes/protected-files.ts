import { join } from 'node:path';
import { nameInside, realPath, type Place, type Root } from '../files/paths';

/** Configuration that runs by itself, grants permissions or instructs an agent. */
const NAMES = [
  '.git',
  '.husky',
  '.vscode',
  '.devcontainer',
  '.devcontainer.json',
  '.loupe',
  '.agents/skills',
  '.claude/skills',
  '.claude/settings.json',
  '.claude/settings.local.json',
  'AGENTS.md',
  'CLAUDE.md',
  'SKILL.md',
  '.mcp.json',
  'mcp.json',
  'mcp_config.json',
  'mcp_settings.json',
];

export async function isProtected({ path, real }: Place, roots: readonly Root[]): Promise<boolean> {
  if (hasProtectedName(path) || hasProtectedName(real)) return true;
  // `AGENTS.md` or `.vscode` may be a link, and its target can be reached under another name.
  const targets = roots.flatMap((root) => NAMES.map((name) => realPath(join(root.path, name))));
  return (await Promise.allSettled(targets)).some(
    (target) => target.status === 'fulfilled' && nameInside(target.value, real) !== undefined,
  );
}

export function hasProtectedName(path: string): boolean {
  // Windows ignores a stream name, and dots and spaces at the end. macOS ignores invisible marks.
  const segments = path
    .replace(/\p{Cf}/gu, '')
    .split(/[\\/]/)
    .map((segment) => segment.replace(/:.*/, '').replace(/[. ]+$/, ''));
  const plain = `/${segments.join('/')}/`.toUpperCase();
  return (
    plain.endsWith('.CODE-WORKSPACE/') ||
    NAMES.some((name) => plain.includes(`/${name.toUpperCase()}/`))
  );
}
