// Stands in for the bundled worker when Loupe runs from source, as its tests do.
require('tsx/cjs');
const { readFileSync } = require('node:fs');

require('./worker/serve.ts').serve((name) =>
  readFileSync(require.resolve(`@vscode/tree-sitter-wasm/wasm/${name}.wasm`)),
);
