import { randomBytes } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { startCodeServer } from './editor/code-server';
import { findDesktop, openDesktop } from './editor/desktop';
import { selectLocalModel, usesOwnModel } from './editor/local-profile';
import { patchSettings, QUIET, settingsFile } from './editor/settings';
import { startDefaultModel } from './local-model/default-model';
import { packageExtension } from './package';
import { CACHE, freePort, runScript, scratchFolder } from './programs';

/** The browser keeps keys and open tabs by origin, so the port is the same each time if it is free. */
const PORT = 41_810;

async function serve(profile: string, vsix: string, folder: string) {
  const password = randomBytes(12).toString('base64url');
  const port = await freePort(PORT);
  const server = await startCodeServer({
    profile,
    env: process.env,
    install: [vsix],
    password,
    port,
  });
  console.log(`\nOpen      ${server.url}/?${new URLSearchParams({ folder })}`);
  console.log(`Password  ${password}`);
  console.log(
    '\nThen run "Loupe: Analyze This Folder" from the palette (F1). Ctrl+C here stops it all.',
  );
  if ((await server.exited) !== 0) throw new Error(`code-server ended.\n${server.output()}`);
}

runScript(async () => {
  // npm passes a signal only to its shell, which dies without passing it on.
  const { ppid } = process;
  setInterval(() => process.ppid !== ppid && process.exit(1), 1000).unref();

  const cwd = process.env.INIT_CWD ?? process.cwd();
  const folder = resolve(cwd, process.argv[2] ?? '.');
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`${folder} is not a folder. Use: npm start -- FOLDER`);
  }

  // Left in, npm's settings for this clone would reach every command run in the editor.
  for (const name of Object.keys(process.env))
    if (name.startsWith('npm_')) delete process.env[name];

  const desktop = findDesktop();
  const profile = join(CACHE, desktop ? 'desktop-profile' : 'code-server-profile');
  const userSettings = settingsFile(profile, 'User');
  if (!existsSync(userSettings)) patchSettings(userSettings, QUIET);

  const vsix = join(scratchFolder('start'), 'loupe.vsix');
  await packageExtension(vsix);

  const modelSettings = desktop ? userSettings : settingsFile(profile, 'Machine');
  if (process.env.LOUPE_MODEL || !usesOwnModel(modelSettings)) {
    try {
      const local = await startDefaultModel(cwd);
      selectLocalModel(modelSettings, local);
      console.log(`${local.model} answers at ${local.baseUrl}`);
    } catch (error) {
      if (process.env.LOUPE_MODEL) throw error;
      console.error(
        `${(error as Error).message}\nOpening without it: run "Loupe: Select Model" there.`,
      );
    }
  }

  await (desktop ? openDesktop(desktop, profile, vsix, folder) : serve(profile, vsix, folder));
  process.exit();
});
