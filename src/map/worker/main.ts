import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { serve } from './serve';

serve((name) => brotliDecompressSync(readFileSync(join(__dirname, 'grammars', `${name}.wasm.br`))));
