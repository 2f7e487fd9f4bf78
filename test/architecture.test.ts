import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

const BELOW_TOOLS = ['kernel', 'git', 'files', 'changes', 'map'];
const BELOW_CONVERSATION = [...BELOW_TOOLS, 'providers', 'tools', 'policy', 'memory', 'agents'];
const BELOW_APP = [...BELOW_CONVERSATION, 'citations', 'conversation', 'protocol', 'api'];

/** What each part of `src` may import from the others, besides `common`. */
const MAY_IMPORT = {
  kernel: [],
  common: ['kernel'],
  providers: ['kernel'],
  files: ['kernel', 'git'],
  changes: ['kernel', 'git', 'files'],
  map: ['kernel', 'files'],
  git: [],
  tools: BELOW_TOOLS,
  memory: ['kernel', 'tools'],
  agents: [...BELOW_TOOLS, 'tools', 'memory'],
  conversation: BELOW_CONVERSATION,
  citations: ['files', 'map'],
  policy: ['kernel', 'changes', 'tools'],
  protocol: [...BELOW_CONVERSATION, 'citations', 'conversation'],
  app: BELOW_APP,
  hosts: [...BELOW_APP, 'app'],
  webview: ['protocol', 'citations', 'media'],
  extension: ['hosts', 'app', 'map', 'api'],
};

const partOf = (path: string) => path.replace(/^\.\.\//, '').split(/[/.]/)[0];

describe('The source', () => {
  const files = readdirSync('src', { recursive: true, encoding: 'utf8' })
    .map((path) => path.replaceAll('\\', '/'))
    .filter((path) => /\.tsx?$/.test(path))
    .map((path) => {
      const text = readFileSync(`src/${path}`, 'utf8');
      const found = text.matchAll(
        /(?:^import |^} from |^(?:im|ex)port .* from |import\()'(.+?)'/gm,
      );
      return { path, text, part: partOf(path), imports: [...found].map(([, name]) => name) };
    });

  it('has a kernel of under 500 lines that imports nothing', () => {
    const kernel = files.filter(({ part }) => part === 'kernel');
    const lines = kernel.reduce((sum, { text }) => sum + text.split('\n').length, 0);
    assert.ok(lines < 500, `${lines} lines`);
    const outside = kernel.flatMap(({ imports }) => imports.filter((to) => !to.startsWith('./')));
    assert.deepEqual(outside, []);
  });

  it('imports in one direction only', () => {
    const wrong = files.flatMap(({ path, part, imports }) =>
      imports
        .filter((to) => to.startsWith('.'))
        .map((to) => partOf(posix.join(posix.dirname(path), to)))
        .filter((to) => to !== part && to !== 'common' && !MAY_IMPORT[part].includes(to))
        .map((to) => `${path} imports ${to}`),
    );
    assert.deepEqual(wrong, []);
  });

  it('has no circle of imports, even of types', () => {
    const bare = (path: string) => path.replace(/\.tsx?$/, '');
    const graph = new Map(
      files.map(({ path, imports }) => [
        bare(path),
        imports.filter((to) => to.startsWith('.')).map((to) => posix.join(posix.dirname(path), to)),
      ]),
    );
    const cleared = new Set<string>();
    const visit = (file: string, trail: string[]) => {
      assert.ok(!trail.includes(file), [...trail.slice(trail.indexOf(file)), file].join(' → '));
      if (cleared.has(file)) return;
      for (const next of graph.get(file) ?? []) visit(next, [...trail, file]);
      cleared.add(file);
    };
    for (const file of graph.keys()) visit(file, []);
  });

  it('reaches the editor only from its own host', () => {
    const users = files.filter(({ imports }) => imports.includes('vscode')).map(({ path }) => path);
    assert.deepEqual(
      users.filter((path) => !path.startsWith('hosts/vscode/')),
      ['extension.ts'],
    );
  });

  it('reaches the journal from the app and the hosts only through the front of changes/', () => {
    const insides = files
      .filter(({ part }) => part === 'app' || part === 'hosts')
      .flatMap(({ imports }) =>
        imports.filter((to) => /changes\/(journal|review|observe)\//.test(to)),
      );
    assert.deepEqual(insides, []);
  });
});
