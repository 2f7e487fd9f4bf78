import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { downloadAndUnzipVSCode, runTests } from '@vscode/test-electron';
import { build, type Plugin } from 'esbuild';
import { forNode } from './build';
import { launchChromium } from './editor/chromium';
import { startCodeServer } from './editor/code-server';
import { wantsDesktop } from './editor/desktop';
import type { TestPlan } from './editor/mocha-host';
import { patchSettings, QUIET, settingsFile } from './editor/settings';
import { bundleMap } from './grammars';
import { stage } from './package';
import { CACHE, cleanEnvironment, ROOT, runScript, scratchFolder } from './programs';

const TESTS = join(ROOT, 'test', 'editor');
const MODEL_PROVIDER = join(ROOT, 'test', 'fixtures', 'model-provider');
const START_TIMEOUT_MS = 300_000;

interface Launch {
  loupe: string;
  host: string;
  profile: string;
  folder: string;
  env: NodeJS.ProcessEnv;
}

/** Tests find fixtures and programs from where their source is, as they do under tsx. */
const sourceLocations: Plugin = {
  name: 'source-locations',
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/](test|scripts)[\\/].*\.ts$/ }, ({ path }) => ({
      contents: `const __dirname = ${JSON.stringify(dirname(path))};${readFileSync(path, 'utf8')}`,
      loader: 'ts',
    }));
  },
};

async function bundleTests(names: string[], outdir: string) {
  await build({
    ...forNode,
    minify: false,
    entryPoints: [...names.map((name) => join(TESTS, name)), 'scripts/editor/mocha-host.ts'],
    entryNames: '[name]',
    outdir,
    external: ['vscode', 'mocha', '@vscode/ripgrep'],
    plugins: [sourceLocations],
  });
  await bundleMap(outdir);
  return names.map((name) => join(outdir, name.replace(/ts$/, 'js')));
}

async function downloadDesktop() {
  if (!wantsDesktop()) return undefined;
  return downloadAndUnzipVSCode({ cachePath: join(CACHE, 'vscode') }).catch((error: Error) => {
    console.log(`Desktop VS Code could not be downloaded: ${error.message}`);
  });
}

async function testInDesktop(vscodeExecutablePath: string, launch: Launch) {
  const { loupe, host, profile, folder, env } = launch;
  const unset = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  await runTests({
    vscodeExecutablePath,
    extensionDevelopmentPath: loupe,
    extensionTestsPath: host,
    extensionTestsEnv: { ...unset, ...env },
    launchArgs: [
      folder,
      `--user-data-dir=${join(profile, 'data')}`,
      `--extensions-dir=${join(profile, 'extensions')}`,
      '--use-inmemory-secretstorage',
    ],
  });
}

async function testInCodeServer({ loupe, host, profile, folder, env }: Launch) {
  const { url } = await startCodeServer({ profile, env, args: ['--disable-workspace-trust'] });
  const remote = (path: string) => `vscode-remote://${new URL(url).host}${encodeURI(path)}`;
  const payload = JSON.stringify([
    ['extensionDevelopmentPath', remote(loupe)],
    ['extensionTestsPath', remote(host)],
  ]);
  const page = await (await launchChromium()).newPage();
  await page.goto(`${url}/?${new URLSearchParams({ folder, payload })}`, { timeout: 0 });
}

runScript(async () => {
  const filters = process.argv.slice(2).map((filter) => filter.replace(/.*[\\/]/, ''));
  const names = readdirSync(TESTS)
    .filter((name) => name.endsWith('.test.ts'))
    .filter((name) => filters.length === 0 || filters.some((filter) => name.includes(filter)));
  if (names.length === 0) throw new Error(`No test in ${TESTS} matches "${filters.join(' ')}".`);

  // Inside the clone, to find mocha; and the tests inside the extension, to share its `vscode`.
  const loupe = scratchFolder('extension', join(ROOT, '.vscode-test'));
  const built = await stage(loupe).then(
    () => true,
    (error: Error) => console.error(`Loupe did not build, so this run fails. ${error.message}`),
  );
  const files = await bundleTests(names, join(loupe, 'tests'));

  const profile = scratchFolder('editor');
  const folder = join(profile, 'workspace');
  mkdirSync(folder);
  patchSettings(settingsFile(profile, 'User'), QUIET);

  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address() as AddressInfo;
  const plan: TestPlan = { files, port, resultFile: join(profile, 'failures') };
  // Installed, since code-server takes only one extension in development.
  cpSync(MODEL_PROVIDER, join(profile, 'extensions', 'model-provider'), { recursive: true });
  const launch: Launch = {
    loupe,
    host: join(loupe, 'tests', 'mocha-host.js'),
    profile,
    folder,
    env: { ...cleanEnvironment(profile), LOUPE_TEST_PLAN: JSON.stringify(plan) },
  };

  const desktop = await downloadDesktop();
  console.log(`Running ${names.join(', ')} in ${desktop ? 'desktop VS Code' : 'code-server'}`);
  const finished = once(listener, 'connection', {
    signal: AbortSignal.timeout(START_TIMEOUT_MS),
  }).then(
    ([socket]) =>
      once(
        socket.on('data', (text: Buffer) => process.stdout.write(text)),
        'close',
      ),
    () => Promise.reject(new Error('The editor did not start the tests.')),
  );
  await Promise.all([
    finished,
    desktop ? testInDesktop(desktop, launch) : testInCodeServer(launch),
  ]);
  if (!existsSync(plan.resultFile)) throw new Error('The editor ended before the tests did.');
  process.exit(built && readFileSync(plan.resultFile, 'utf8') === '0' ? 0 : 1);
});
