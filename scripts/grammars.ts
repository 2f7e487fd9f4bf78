import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, constants } from 'node:zlib';
import { GRAMMARS } from '../src/map/grammars';
import { ROOT } from './programs';

/** Writes the map's worker and its grammars beside the host's bundle. */
export async function bundleMap(outdir: string): Promise<void> {
  await mkdir(join(outdir, 'grammars'), { recursive: true });
  const params = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 23 };
  for (const name of ['tree-sitter', ...GRAMMARS.map((grammar) => `tree-sitter-${grammar}`)]) {
    const wasm = await readFile(
      join(ROOT, `node_modules/@vscode/tree-sitter-wasm/wasm/${name}.wasm`),
    );
    const packed = await promisify(brotliCompress)(wasm, { params });
    await writeFile(join(outdir, 'grammars', `${name}.wasm.br`), packed);
  }
}
