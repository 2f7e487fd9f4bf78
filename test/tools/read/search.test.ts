import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { rgPath } from '@vscode/ripgrep';
import iconv from 'iconv-lite';
import { searchTool } from '../../../src/tools/read/search';
import { workspacesFor } from '../../support/read-tools';

const hits = (...names: string[]) => Object.fromEntries(names.map((name) => [name, 'hit\n']));
const rows = (...names: string[]) => names.map((name) => `${name}:1:hit`).join('\n');
const pattern = 'hit';

for (const [engine, program] of Object.entries({ ripgrep: rgPath, 'no ripgrep': undefined })) {
  describe(`search with ${engine}`, () => {
    const make = workspacesFor(searchTool);
    const open: typeof make = (files, options) =>
      make(files, { ripgrep: async () => program, ...options });

    it('searches hidden files, but not .git, secrets or binary files', async () => {
      const { run } = open({ ...hits('.hidden/a', '.git/a', '.env', 'k/a.PEM'), bin: 'hit\n\0' });
      assert.equal(await run({ pattern }), rows('.hidden/a'));
      assert.match(await run({ pattern, glob: '.env' }), /^No matches/);
      assert.match(await run({ pattern, path: 'bin' }), /^No matches/);
      await assert.rejects(run({ pattern, path: '.env' }), /withheld/);
    });

    it('obeys the ignore files from the root down, wherever it starts, and none above', async () => {
      const ignored = ['a.log', '[p]/q/dist/a', '[p]/q/top', '[p]/q/r/a.tmp', '[p]/q/local'];
      const kept = ['[p]/q/keep.log', '[p]/q/r/top', 'a.tmp'];
      const { run } = open(
        {
          ...hits(...[...ignored, ...kept].map((name) => `app/${name}`)),
          '.gitignore': '*',
          'app/.git/info/exclude': 'local',
          'app/.gitignore': '\uFEFF*.log\r\n# comment\r\ndist/\r\n',
          'app/[p]/.gitignore': '!keep.log\n/q/top\n*.tmp',
        },
        { roots: ['app'] },
      );
      assert.equal(await run({ pattern }), rows(...kept));
      assert.equal(await run({ pattern, path: '[p]/q' }), rows(...kept.slice(0, 2)));
      assert.equal(await run({ pattern, glob: '*.log' }), rows('[p]/q/keep.log'));
      assert.equal(await run({ pattern, path: '[p]/q/dist' }), rows('[p]/q/dist/a'));
      assert.equal(await run({ pattern, path: 'a.log' }), rows('a.log'));
    });

    it('shows a match that only the glob kept out', async () => {
      const { run } = open(hits('a.ts', '.env'));
      assert.match(await run({ pattern, glob: '*.py' }), /^No matches in \*\.py.*\na\.ts:1:hit$/);
      assert.match(await run({ pattern: 'other', glob: '*.py' }), /^No matches\. Secret/);
    });

    it('shows a match from elsewhere when the path is wrong', async () => {
      const { run } = open(hits('a.ts', '.env'));
      await assert.rejects(
        run({ pattern, path: 'b.js' }),
        /b\.js does not exist.*\n.*\na\.ts:1:hit$/,
      );
      await assert.rejects(run({ pattern: 'other', path: 'a.js' }), /Did you mean a\.ts/);
      await assert.rejects(
        run({ pattern, path: 'a.js' }),
        /Did you mean a\.ts.*\n.*\na\.ts:1:hit$/,
      );
      await assert.rejects(
        run({ pattern, path: '..' }),
        /outside the workspace.*\n.*\na\.ts:1:hit$/,
      );
    });

    it('points to read_file when the pattern is the path of a file, unless that is secret', async () => {
      const { run } = open(hits('src/a.ts', '.env'));
      assert.match(await run({ pattern: 'src/a.ts' }), /read_file with \{"path": "src\/a\.ts"\}/);
      for (const pattern of ['src', '.env', 'b.ts'])
        assert.match(await run({ pattern }), /^No matches/);
    });

    it('takes a glob as a name, or as a path from the folder or the workspace', async () => {
      const { run } = open(hits('src/a.ts', 'src/b.js', 'src/x/c.ts', 'd.md'));
      assert.equal(await run({ pattern, glob: '*.{js,md}' }), rows('d.md', 'src/b.js'));
      assert.equal(await run({ pattern, glob: '!*.ts' }), rows('d.md', 'src/b.js'));
      assert.equal(await run({ pattern, glob: 'src/x/**' }), rows('src/x/c.ts'));
      assert.equal(await run({ pattern, path: 'src', glob: 'x/*.ts' }), rows('src/x/c.ts'));
      assert.equal(await run({ pattern, path: 'src', glob: 'src/*.ts' }), rows('src/a.ts'));
    });

    it('takes real folder names in a glob as they are, and other brackets as a class', async () => {
      const [shop, id, slug] = ['app/(shop)/a.ts', 'app/[id]/a.ts', 'app/[[...slug]]/a.js'];
      const { run } = open(hits(shop, id, slug, 'app/shop/a.ts', 'app/d/a.ts', 'c++/a (1).h'));
      for (const [glob, names] of Object.entries({
        'app/(shop)/**': [shop],
        '**/(shop)/*': [shop],
        'app/\\(shop\\)/**': [shop],
        'app\\(shop)\\*.ts': [shop],
        'app/[id]/*.[jt]s': [id],
        '**/[id]/*.[jt]s': [id],
        '**/[[...slug]]/**': [slug],
        'app/{(shop),[id]}/*': [shop, id],
        'app/[a-d]/*': ['app/d/a.ts'],
        '**/c++/* (1).@(h|c)': ['c++/a (1).h'],
        '!app/{(shop),[id],d}/**': [slug, 'app/shop/a.ts', 'c++/a (1).h'],
      })) {
        assert.equal(await run({ pattern, glob }), rows(...names), glob);
      }
    });

    it('reads the folders of a glob like any path, and takes the usual lists', async () => {
      const name = 'my\u00a0src/é.ts'.normalize('NFD');
      const { run, path } = open(hits(name, 'lib/b.js', 'lib/c.md'));
      for (const glob of ['./my src/*', 'my src', 'my src/', '**/é.{ts}', path('*/*.ts'), '!lib']) {
        assert.equal(await run({ pattern, glob }), rows(name), glob);
      }
      assert.equal(await run({ pattern, glob: '*.js, *.ts' }), rows('lib/b.js', name));
      assert.equal(await run({ pattern, path: 'lib', glob: './*.js' }), rows('lib/b.js'));
      await assert.rejects(run({ pattern, glob: '~/*.ts' }), /outside the workspace/);
    });

    it('searches what is named, however the ignore files hide it', async () => {
      const { run } = open({
        ...hits('tools/a', 'tools/keep', 'tools/node_modules/b', 'cache/x/a', 'logs/a.log'),
        ...hits('pkg/dist/a.js', 'src/a.log'),
        '.gitignore': 'tools/*\n!tools/keep\n*.log\ndist',
        'cache/.gitignore': '*',
        'logs/.gitkeep': '',
        'src/b.ts': '',
      });
      assert.equal(await run({ pattern }), rows('tools/keep'));
      for (const named of [{ path: 'tools' }, { glob: 'tools/**' }]) {
        assert.equal(await run({ pattern, ...named }), rows('tools/a', 'tools/keep'));
      }
      assert.equal(await run({ pattern, path: 'cache' }), rows('cache/x/a'));
      assert.equal(await run({ pattern, path: 'logs' }), rows('logs/a.log'));
      assert.equal(await run({ pattern, glob: '**/dist/*.js' }), rows('pkg/dist/a.js'));
      assert.equal(await run({ pattern, glob: 'src/*.log' }), rows('src/a.log'));
      assert.match(await run({ pattern, path: 'src' }), /^No matches.*ignored/);
    });

    it('searches each ignored folder of a list, and an ignored file that the glob names', async () => {
      const files = { 'dist/a.js': 'hit', 'src/a.js': 'hit', 'x/a.log': 'hit' };
      const { run } = open({ ...files, '.gitignore': 'dist\n*.log' });
      for (const glob of ['{dist, src}/**', 'dist/*.{js,ts}, src/*.js']) {
        assert.equal(await run({ pattern: 'hit', glob }), 'dist/a.js:1:hit\nsrc/a.js:1:hit');
      }
      assert.equal(await run({ pattern: 'hit', glob: 'a.log' }), 'x/a.log:1:hit');
      assert.match(await run({ pattern: 'hit', glob: '*.log' }), /^No matches.*ignored/);
    });

    it('gives the right line for a pattern that is anchored, or that matches no text', async () => {
      const { run } = open({ a: 'x\n1:2:hit\n\n\\A' });
      for (const pattern of ['\\A1', 'hit\\z', '(?<=hit)$', '(?<![\\s\\S])1']) {
        assert.equal(await run({ pattern }), 'a:2:1:2:hit', pattern);
      }
      assert.equal(await run({ pattern: '\\\\A' }), 'a:4:\\A');
      assert.equal(await run({ pattern: '$' }), 'a:1:x\na:2:1:2:hit\na:3:\na:4:\\A');
    });

    it('leaves dependencies out unless they are named, or an ignore file brings them back', async () => {
      const [module, own] = ['web/node_modules/x/a.js', ['env/a.ts', 'target/a.ts']];
      const { run, put } = open({
        ...hits(module, '.venv/bin/a', 'vendor/modules.txt', 'py/lib/site-packages/a', ...own),
      });
      assert.equal(await run({ pattern }), rows(...own));
      assert.equal(await run({ pattern, path: 'vendor' }), rows('vendor/modules.txt'));
      assert.equal(await run({ pattern, path: 'web/node_modules/x' }), rows(module));
      assert.equal(await run({ pattern, glob: '**/node_modules/**' }), rows(module));
      put('.gitignore', '!node_modules');
      assert.equal(await run({ pattern }), rows(...own, module));
    });

    it('finds look-alike characters where the plain ones are not, and names them', async () => {
      const { run } = open({ a: 'total\u00a0due\n', b: 'cafe\u0301 isn’t\n' });
      assert.equal(
        await run({ pattern: '(?i)^[a-z]{1,9} due' }),
        'a:1:total\u00a0due\n[No exact match. The first of these has U+00A0 where you wrote U+0020.]',
      );
      assert.match(await run({ pattern: "café isn't" }), /^b:1:.*\n.*U\+0301 U\+2019/);
    });

    it('gives the lines around matches once each, or only the files, and counts them', async () => {
      const { run, context, call } = open({ a: '1\nhit\nhit\n4\n5\n6\nhit', b: 'hit\r2\r3' });
      assert.equal(
        await run({ pattern, context: 1 }),
        'a-1-1\na:2:hit\na:3:hit\na-4-4\n--\na-6-6\na:7:hit\n--\nb:1:hit\nb-2-2',
      );
      assert.equal(await run({ pattern, files_only: true }), 'a\nb');
      const { details } = await searchTool(context).run({ pattern, context: 9 }, call());
      assert.deepEqual(details, { kind: 'search', matches: 4, files: 2 });
      await assert.rejects(run({ pattern, context: -1 }), /context is a whole number/);
    });

    it('lists every file, however many matches the first has', async () => {
      const { run } = open({ a: 'hit\n'.repeat(500), b: 'hit\n'.repeat(500) });
      assert.equal(await run({ pattern, files_only: true }), 'a\nb');
    });

    it('keeps names and patterns as text', async () => {
      const awkward = process.platform === 'win32' ? [] : ['a:1:\nb'];
      const names = ['$(x) y', '--files', ...awkward, '资料/한글.md'.normalize('NFD')];
      const { run } = open({ ...hits(...names), flags: '--version' });
      assert.equal(await run({ pattern }), rows(...names));
      assert.equal(await run({ pattern, path: '--files' }), rows('--files'));
      assert.equal(await run({ pattern: '--version' }), 'flags:1:--version');
    });

    it('understands line ends, case, look-ahead, BOMs and the encoding setting', async () => {
      const { run, editor } = open({
        crlf: 'a\r\nhit\r\n',
        wide: iconv.encode('Hit', 'utf16le', { addBOM: true }),
        sjis: iconv.encode('# 表', 'shiftjis'),
      });
      assert.equal(await run({ pattern: '(?i)^hi(?=t$)' }), 'crlf:2:hit\nwide:1:Hit');
      editor.encoding = 'shiftjis';
      assert.equal(await run({ pattern: '表|Hit' }), 'sjis:1:# 表\nwide:1:Hit');
    });

    it('searches unsaved text in place of what is on disk', async () => {
      const { run, editor, path } = open({
        ...hits('a', 'b', '.env', 'c.log'),
        '.ignore': '*.log',
      });
      for (const name of ['a', '.env', 'c.log']) editor.buffers.set(path(name), 'typed\nhit\n');
      assert.equal(await run({ pattern }), 'a:2:hit\nb:1:hit');
    });

    it('follows links that stay inside, and reports each file once', async () => {
      const { run, path } = open(hits('app/lib/a', 'app/src/b', 'app/.env', 'other/c'), {
        roots: ['app'],
      });
      const links = {
        in: '../lib',
        out: '../../other',
        self: '.',
        up: '..',
        env: '../.env',
        gone: '../x',
      };
      for (const [name, target] of Object.entries(links))
        symlinkSync(target, path(`app/src/${name}`));
      assert.equal(await run({ pattern }), rows('lib/a', 'src/b'));
      assert.equal(await run({ pattern, path: 'src' }), rows('src/b', 'src/in/a'));
    });

    it('searches every root', async () => {
      const { run } = open(hits('api/index.ts', 'web/index.ts'), { roots: ['api', 'web'] });
      assert.equal(await run({ pattern }), rows('api/index.ts', 'web/index.ts'));
    });

    it('stops at the cap, and shows the surroundings of a match in a huge line', async () => {
      const { run } = open({
        log: 'line\n'.repeat(40_000),
        min: `${'😀'.repeat(1e6)}.hit${'😀'.repeat(500)}`,
      });
      assert.match(await run({ pattern: 'line' }), /log:200:line\n\[Stopped at 200 matches/);
      assert.match(await run({ pattern }), /^min:1:…😀{39}\.hit😀+… \[column 2000002\]$/u);
    });

    it('explains a bad pattern', async () => {
      await assert.rejects(open(hits('a')).run({ pattern: 'call(' }), /Bad pattern[^]*put a \\/);
    });

    it('ends when it is stopped', async () => {
      const { context, call } = open(hits('a'));
      await assert.rejects(
        searchTool(context).run({ pattern }, call({ signal: AbortSignal.abort() })),
        /abort/i,
      );
    });

    it('comes back from a pattern that backtracks for ever', async () => {
      const outcome = await open({ a: `${'a'.repeat(60)}!` })
        .run({ pattern: '^(a+)+$' })
        .catch(String);
      assert.match(outcome, program ? /^No matches/ : /too slow/);
    });
  });
}
