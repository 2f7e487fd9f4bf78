import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, constants } from 'node:zlib';
import { build, type BuildOptions } from 'esbuild';
import { GRAMMARS } from '../src/map/grammars';
import { ROOT } from './programs';

const WASM = join(ROOT, 'node_modules/@vscode/tree-sitter-wasm/wasm');
/** A quarter smaller than the package's own compression, in about a second. */
const BROTLI = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 23 };

/** The host and the map's worker share one copy, since its tables are 150 KB when packed. */
export const ICONV = './iconv-lite.js';

/** Writes the map's worker, its grammars and iconv-lite beside the host's bundle. */
export async function bundleMap(outdir: string): Promise<void> {
  await mkdir(join(outdir, 'grammars'), { recursive: true });
  const pack = async (name: string) => {
    const wasm = await readFile(join(WASM, `${name}.wasm`));
    const packed = await promisify(brotliCompress)(wasm, { params: BROTLI });
    await writeFile(join(outdir, 'grammars', `${name}.wasm.br`), packed);
  };
  const options: BuildOptions = {
    absWorkingDir: ROOT,
    bundle: true,
    minify: true,
    platform: 'node',
    target: 'node22',
    mainFields: ['module', 'main'],
    logLevel: 'error',
  };
  await Promise.all([
    pack('tree-sitter'),
    ...GRAMMARS.map((grammar) => pack(`tree-sitter-${grammar}`)),
    build({ ...options, entryPoints: ['iconv-lite'], outfile: join(outdir, ICONV) }),
    build({
      ...options,
      entryPoints: ['src/map/worker/main.ts'],
      outfile: join(outdir, 'map-worker.js'),
      alias: { 'iconv-lite': ICONV },
      external: [ICONV],
    }),
  ]);
}
