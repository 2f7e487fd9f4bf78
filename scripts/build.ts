import { readFileSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { build as split, type InputOptions, type RolldownOutput } from 'rolldown';
import { optimize } from 'svgo';
import { bundleMap, ICONV } from './grammars';
import { ROOT, runScript } from './programs';

/** The icons come with five decimals, and are drawn inline at the size that the styles give. */
const smallIcons: Plugin = {
  name: 'small-icons',
  setup(bundler) {
    bundler.onLoad({ filter: /codicons.*\.svg$/ }, ({ path }) => ({
      contents: optimize(readFileSync(path, 'utf8'), {
        floatPrecision: 2,
        plugins: ['preset-default', 'removeXMLNS', 'removeDimensions'],
      }).data,
      loader: 'text',
    }));
  },
};

const common: BuildOptions = {
  absWorkingDir: ROOT,
  bundle: true,
  minify: true,
  logLevel: 'warning',
};
export const forNode: BuildOptions = {
  ...common,
  platform: 'node',
  format: 'cjs',
  target: 'node22',
  mainFields: ['module', 'main'],
};

/**
 * What `import()` names goes into files of its own, which are read on first use. Rolldown can do
 * that for CommonJS, and esbuild cannot.
 */
export function bundleHost(dir: string, options: InputOptions): Promise<RolldownOutput> {
  return split({
    cwd: ROOT,
    platform: 'node',
    external: ['vscode'],
    // Otherwise what the entry shares with later files is cut into dozens more, all read at start.
    preserveEntrySignatures: 'allow-extension',
    transform: { target: 'node22' },
    ...options,
    resolve: { mainFields: ['module', 'main'], ...options.resolve },
    output: { dir, format: 'cjs', minify: true, comments: false, dynamicImportInCjs: false },
  });
}

/** Each page's own bundle, and those that it names with `import()`. */
const PAGES = {
  panel: {
    panel: 'src/webview/main.tsx',
    temml: 'temml',
    mermaid: 'src/webview/markdown/mermaid.ts',
  },
  map: { map: 'src/webview/map/main.tsx' },
};

/** Code splitting would give the page a shared chunk to fetch before it can start. */
const lateImports: Plugin = {
  name: 'late-imports',
  setup(bundler) {
    bundler.onResolve({ filter: /^(temml|\.\/mermaid)$/ }, ({ kind, path }) =>
      kind === 'dynamic-import'
        ? { path: `./${posix.basename(path)}.js`, external: true }
        : undefined,
    );
  },
};

/** A page's scripts and styles. What `import()` names is fetched on first use. */
export async function bundlePanel(
  outdir: string,
  name: keyof typeof PAGES = 'panel',
): Promise<void> {
  await build({
    ...common,
    outdir,
    entryPoints: PAGES[name],
    format: 'esm',
    loader: { '.woff2': 'file' },
    target: 'es2023',
    plugins: [smallIcons, lateImports],
  });
}

const sharedIconv = {
  name: 'shared-iconv',
  resolveId: (id: string) => (id === 'iconv-lite' ? { id: ICONV, external: true } : null),
};

export async function bundle(outdir: string): Promise<void> {
  rmSync(outdir, { recursive: true, force: true });
  await Promise.all([
    bundleHost(outdir, {
      input: 'src/extension.ts',
      plugins: [sharedIconv],
      makeAbsoluteExternalsRelative: false,
    }),
    bundleHost(outdir, { input: { 'image-worker': 'src/files/image/worker.ts' } }),
    bundleMap(outdir),
    bundlePanel(join(outdir, 'webview')),
    bundlePanel(join(outdir, 'webview'), 'map'),
  ]);
}

if (require.main === module) runScript(() => bundle(join(ROOT, 'dist')));
