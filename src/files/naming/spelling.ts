import { nameCharacter } from '../look-alike';
import type { Root } from '../paths';

/** What a path's prefix may stand for. */
export interface PathContext {
  roots: readonly Root[];
  home: string;
  isWindows: boolean;
}

const HOME =
  /^(?:~|\$HOME|\$\{(?:env:)?(?:HOME|userHome|USERPROFILE)\}|\$env:USERPROFILE|%USERPROFILE%)(?=\/|$)/;
const WORKSPACE =
  /^(?:\$PWD|\$\{PWD\}|\$\(pwd\)|%CD%|\$\{(?:cwd|workspaceRoot|workspaceFolder(?::([^}]+))?)\})(?:\/+|$)/;

/** Why a name that does not exist yet cannot be what was meant. */
const SLIPS: [RegExp, string][] = [
  [/^~[\w-]*$/, "stands for a user's home folder"],
  [/^\$[A-Z][A-Z\d_]+$|\$\{.*\}|\$\(.*\)|^\$env:|^%\w+%$/, 'is a variable, which is not expanded'],
  [/\.\w+(:\d+([-:]\d+)?|#L\d+(-L?\d+)?)$/, 'ends in a line number. Give the path alone'],
  [/[*?]/, 'holds a wildcard. To find files, give search a glob and files_only'],
  [/[<>|"`]|^(\.{3}|…)$/, 'is a placeholder, or holds a quote or a | sign'],
  [/^\s|\s$/, 'starts or ends with a space'],
];
const WINDOWS_SLIP = /:|\.$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;
const UNSEEN = /[\p{Cc}\p{Cs}\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufffd]/u;

/** Turns a path as a model or a person writes it into one of this system's. It reads no disk. */
export function readSpelling(written: string, { roots, home, isWindows }: PathContext): string {
  const bare = unquote(written);
  const path = (readUri(bare) ?? unescape(toSlashes(bare)))
    .replace(/^\/\/\?\/(?=[a-z]:)/i, '')
    .replace(HOME, () => home)
    .replace(WORKSPACE, (whole, name?: string) => {
      const root = roots.find((each) => each.name === name);
      return name === undefined ? './' : root ? `${root.path}/` : whole;
    });
  if (isWindows) return path.replace(/^\/(?:mnt\/|cygdrive\/)?([a-z]):?\//i, '$1:/');
  // In WSL, `C:/a` is `/mnt/c/a`. On other systems that is refused as outside the workspace.
  return path
    .replace(/^\/\/wsl(?:\$|\.localhost)\/[^/]+/i, '')
    .replace(/^\/?([a-z]):\//i, (_, drive: string) => `/mnt/${drive.toLowerCase()}/`);
}

/** What is wrong with `name` for a new file or folder, if anything. */
export function findSlip(name: string, isWindows: boolean): string | undefined {
  const [unseen] = UNSEEN.exec(name) ?? [];
  if (unseen) return `holds the character ${nameCharacter(unseen)}`;
  const slip = SLIPS.find(([form]) => form.test(name))?.[1];
  return slip ?? (isWindows && WINDOWS_SLIP.test(name) ? 'is not allowed on Windows' : undefined);
}

export function unquote(text: string): string {
  return text.trim().replace(/^(["'`])(.*)\1$/s, '$2');
}

/** Turns Windows's separators into `/`. Backslashes that escape, as in `\(shop\)`, stay. */
export function toSlashes(text: string): string {
  const escapes = /\\[ )\]}]/.test(text) || (text.includes('/') && /\\[([{$&']/.test(text));
  return text.replace(escapes ? /\\(?![ ()[\]{}$&'])/g : /\\/g, '/');
}

function unescape(text: string): string {
  return text.replace(/\\(.)/g, '$1');
}

export function decodePercents(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (run) =>
    Buffer.from(run.replaceAll('%', ''), 'hex').toString(),
  );
}

/** Undefined if it is no URI. */
function readUri(text: string): string | undefined {
  const [, scheme, host = '', path = ''] =
    /^(file(?=:\/)|[a-z][a-z\d+.-]+(?=:\/\/)):(?:\/\/([^/]*))?(.*)/is.exec(
      text.replaceAll('\\', '/'),
    ) ?? [];
  if (scheme === undefined) return undefined;
  if (/^https?$/i.test(scheme)) throw new Error(`${text} is a URL. Use fetch_url.`);
  if (scheme === 'vscode-remote' || (scheme === 'vscode' && host === 'file')) {
    return decodePercents(path);
  }
  if (scheme.toLowerCase() !== 'file') throw new Error(`${text} is not a file in the workspace.`);
  if (host === '' || host === 'localhost') return decodePercents(path);
  return decodePercents(/^[a-z]:$/i.test(host) ? host + path : `//${host}${path}`);
}
