import { cpSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createVSIX, listFiles, PackageManager } from '@vscode/vsce';
import { bundle } from './build';
import { thirdPartyNotices } from './notices';
import { ROOT, runScript, scratchFolder } from './programs';

const MAX_VSIX_BYTES = 3_500_000;

/** Lays the extension out in `folder` as it ships, leaving the clone's `dist` alone. */
export async function stage(folder: string): Promise<void> {
  const files = await listFiles({ cwd: ROOT, packageManager: PackageManager.None });
  for (const file of [...files, '.vscodeignore']) cpSync(join(ROOT, file), join(folder, file));
  await bundle(join(folder, 'dist'));
  writeFileSync(join(folder, 'dist', 'third-party-notices.txt'), thirdPartyNotices());
}

export async function packageExtension(vsix: string): Promise<void> {
  const folder = scratchFolder('package');
  await stage(folder);
  mkdirSync(dirname(vsix), { recursive: true });
  await createVSIX({
    cwd: folder,
    packagePath: vsix,
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
  const { size } = statSync(vsix);
  if (size > MAX_VSIX_BYTES) {
    throw new Error(`${vsix} has ${size} bytes, and the limit is ${MAX_VSIX_BYTES}.`);
  }
}

if (require.main === module) {
  runScript(() => packageExtension(resolve(process.argv[2] ?? join(ROOT, 'loupe.vsix'))));
}
