import { dirname, join } from 'node:path';
import { findOnPath, run } from '../programs';

/** Whether a desktop window can open here and is wanted. */
export function wantsDesktop(): boolean {
  const { LOUPE_EDITOR, DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (LOUPE_EDITOR && !['desktop', 'code-server'].includes(LOUPE_EDITOR)) {
    throw new Error(`LOUPE_EDITOR is "${LOUPE_EDITOR}". Set it to "desktop" or "code-server".`);
  }
  if (LOUPE_EDITOR) return LOUPE_EDITOR === 'desktop';
  return process.platform !== 'linux' || Boolean(DISPLAY || WAYLAND_DISPLAY);
}

/** The `code` command of an installed desktop VS Code. */
export function findDesktop(): string | undefined {
  if (!wantsDesktop()) return undefined;
  const code = findOnPath(
    'code',
    '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code',
  );
  // In a remote window's terminal, `code` only forwards to that window and takes no profile.
  if (code && !dirname(code).endsWith('remote-cli')) return code;
  if (process.env.LOUPE_EDITOR)
    throw new Error('VS Code is not installed. Get it from https://code.visualstudio.com.');
  return undefined;
}

/** Resolves when the window is closed. */
export async function openDesktop(
  code: string,
  profile: string,
  install: string[],
  folder: string,
): Promise<void> {
  // On Windows `code` is a batch file, which only a shell can start.
  const shell = process.platform === 'win32';
  const quote = (word: string) => (shell ? `"${word}"` : word);
  const withProfile = (...args: string[]) =>
    [
      '--user-data-dir',
      join(profile, 'data'),
      '--extensions-dir',
      join(profile, 'extensions'),
      ...args,
    ].map(quote);
  const installs = install.flatMap((vsix) => ['--install-extension', vsix]);
  await run(quote(code), withProfile(...installs, '--force'), { shell });
  console.log(
    'Run "Loupe: Show Map" or "Loupe: Analyze This Folder" from the palette (F1). Closing the window stops it all.',
  );
  await run(quote(code), withProfile('--new-window', '--wait', folder), { shell });
}
