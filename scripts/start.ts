import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { startCodeServer } from './editor/code-server';
import { findDesktop, openDesktop } from './editor/desktop';
import { selectLocalModel, usesOwnModel } from './editor/local-profile';
import { patchSettings, QUIET, settingsFile } from './editor/settings';
import { startDefaultModel } from './local-model/default-model';
import { modelProgress } from './local-model/progress';
import { packageExtension } from './package';
import { CACHE, freePort, runScript, scratchFolder } from './programs';

/** The browser keeps keys and open tabs by origin, so the port is the same each time if it is free. */
const PORT = 41_810;

/** Tells the extension in `editor/start-progress`, which shows it in the editor. */
type Report = (state: 'working' | 'ready' | 'failed', text: string) => void;

async function serve(profile: string, install: string[], folder: string) {
  const password = randomBytes(12).toString('base64url');
  const port = await freePort(PORT);
  const server = await startCodeServer({ profile, env: process.env, install, password, port });
  console.log(`\nOpen      ${server.url}/?${new URLSearchParams({ folder })}`);
  console.log(`Password  ${password}`);
  console.log(
    '\nThen run "Loupe: Show Map" or "Loupe: Analyze This Folder" from the palette (F1).',
  );
  console.log('Ctrl+C here stops it all.\n');
  return server;
}

async function packageProgress(packagePath: string): Promise<void> {
  await createVSIX({
    cwd: join(__dirname, 'editor', 'start-progress'),
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
}

/** The first time this takes minutes, so it goes on behind the open editor. */
async function bringModel(cwd: string, settings: string, report: Report): Promise<void> {
  modelProgress.on('step', (text) => report('working', text));
  try {
    const local = await startDefaultModel(cwd);
    selectLocalModel(settings, local);
    console.log(`${local.model} answers at ${local.baseUrl}`);
    report('ready', `The local model ${local.model} is ready, and Loupe now uses it.`);
  } catch (error) {
    const text = `${(error as Error).message}\nThe map needs no model. For answers, run "Loupe: Select Model".`;
    console.error(text);
    report('failed', text);
  }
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

  const modelSettings = desktop ? userSettings : settingsFile(profile, 'Machine');
  const needsModel = Boolean(process.env.LOUPE_MODEL) || !usesOwnModel(modelSettings);

  const scratch = scratchFolder('start');
  const install = [join(scratch, 'loupe.vsix'), join(scratch, 'start-progress.vsix')];
  await packageExtension(install[0]);
  await packageProgress(install[1]);

  const progress = (process.env.LOUPE_START_PROGRESS = join(scratch, 'progress.jsonl'));
  const report: Report = (state, text) =>
    appendFileSync(progress, `${JSON.stringify({ state, text })}\n`);
  if (needsModel) report('working', 'Getting it ready');

  const server = desktop ? undefined : await serve(profile, install, folder);
  if (needsModel) void bringModel(cwd, modelSettings, report);
  if (desktop) await openDesktop(desktop, profile, install, folder);
  if (server && (await server.exited) !== 0) {
    throw new Error(`code-server ended.\n${server.output()}`);
  }
  process.exit();
});
