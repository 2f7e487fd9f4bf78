// Runs before any dependency exists, so it is plain JavaScript on Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const root = new URL('..', import.meta.url);

const [major, minor] = process.versions.node.split('.').map(Number);
if (!(major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19))) {
  console.error(
    `Loupe builds on Node 20.19 or 22.12 and later, and this is ${process.version}. ` +
      'Install a newer one from https://nodejs.org.',
  );
  process.exit(1);
}

const packagesIn = (file) => JSON.parse(readFileSync(new URL(file, root), 'utf8')).packages;

/** npm records what it installed once it has finished, so an interrupted install counts as none. */
function isInstalled() {
  const record = 'node_modules/.package-lock.json';
  if (!existsSync(new URL(record, root))) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn('package-lock.json')).every(([path, { version, optional }]) =>
    installed[path] ? installed[path].version === version : path === '' || optional,
  );
}

if (!isInstalled()) {
  console.log('Installing dependencies');
  const options = { cwd: root, stdio: 'inherit', shell: true };
  process.exit(spawnSync('npm ci --include=dev --no-audit --no-fund', options).status ?? 1);
}
