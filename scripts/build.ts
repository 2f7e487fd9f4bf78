import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { optimize } from 'svgo';
import { ROOT, runScript } from './programs';

/** Large libraries, each bundled apart so that it is read only when something first imports it. */
const LAZY: Record<string, string[]> = {
  openai: ['openai'],
  anthropic: ['@anthropic-ai/sdk'],
  mcp: ['@modelcontextprotocol/client', '@modelcontextprotocol/client/stdio'],
  otel: [
    '@opentelemetry/api',
    '@opentelemetry/otlp-transformer',
    '@opentelemetry/resources',
    '@opentelemetry/sdk-trace-base',
  ],
  prices: ['@pydantic/genai-prices'],
  yaml: ['yaml'],
  unbash: ['unbash'],
  minisearch: ['minisearch'],
  fuzzysort: ['fuzzysort'],
};

const lazyLibraries: Plugin = {
  name: 'lazy-libraries',
  setup(bundler) {
    const bundleOf = (name: string) => Object.keys(LAZY).find((key) => LAZY[key]?.includes(name));
    bundler.onResolve({ filter: /^[^.]/ }, ({ path }) =>
      bundleOf(path) ? { path, namespace: 'lazy' } : undefined,
    );
    bundler.onResolve({ filter: /.*/, namespace: 'lazy' }, ({ path }) => ({
      path,
      external: true,
    }));
    bundler.onLoad({ filter: /.*/, namespace: 'lazy' }, ({ path }) => ({
      contents: `module.exports = { __esModule: true, ...require('./${bundleOf(path)}.js')['${path}'] }`,
    }));
  },
};

/** The bundler would copy the editor's large API anew for each file that imports it. */
const editorOnce: Plugin = {
  name: 'editor-once',
  setup(bundler) {
    bundler.onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === 'editor' ? { path, external: true } : { path, namespace: 'editor' },
    );
    bundler.onLoad({ filter: /.*/, namespace: 'editor' }, () => ({
      contents: `export * from 'vscode';`,
    }));
  },
};

/** The icons come with five decimals, and are drawn 16 pixels wide. */
const smallIcons: Plugin = {
  name: 'small-icons',
  setup(bundler) {
    bundler.onLoad({ filter: /codicons.*\.svg$/ }, ({ path }) => ({
      contents: optimize(readFileSync(path, 'utf8'), { floatPrecision: 2 }).data,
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

/** Bundles for the extension host, with the large libraries beside the result. */
export async function bundleHost(outdir: string, options: BuildOptions): Promise<void> {
  await Promise.all([
    build({ ...forNode, outdir, plugins: [editorOnce, lazyLibraries], ...options }),
    ...Object.entries(LAZY).map(([name, modules]) =>
      build({
        ...forNode,
        stdin: {
          contents: modules.map((id) => `export * as '${id}' from '${id}';`).join('\n'),
          resolveDir: ROOT,
        },
        outfile: join(outdir, `${name}.js`),
      }),
    ),
  ]);
}

export async function bundlePanel(outdir: string): Promise<void> {
  const forPage = { ...common, outdir, target: 'es2023' };
  await Promise.all([
    build({ ...forPage, entryPoints: { webview: 'src/webview/main.tsx' }, plugins: [smallIcons] }),
    build({ ...forPage, entryPoints: ['src/webview/formatter.ts'], globalName: 'formatter' }),
  ]);
}

export async function bundle(outdir: string): Promise<void> {
  rmSync(outdir, { recursive: true, force: true });
  await Promise.all([
    bundleHost(outdir, { entryPoints: ['src/extension.ts'] }),
    bundlePanel(outdir),
  ]);
}

if (require.main === module) runScript(() => bundle(join(ROOT, 'dist')));
