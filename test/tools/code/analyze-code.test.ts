import assert from 'node:assert/strict';
import {
  ServerStarting,
  type CodeSymbol,
  type LanguageService,
} from '../../../src/files/language-service';
import { onlyReads } from '../../../src/kernel/tool';
import { analyzeCodeTool } from '../../../src/tools/code/analyze-code';
import { noLanguageServers } from '../../support/fake-editor';
import { workspacesFor } from '../../support/read-tools';

function symbol(kind: string, name: string, line: number, children: CodeSymbol[] = []): CodeSymbol {
  return { kind, name, at: { line, column: 1 }, startLine: line, endLine: line, children };
}

describe('analyze_code', () => {
  const make = workspacesFor(analyzeCodeTool);
  const open = (language: Partial<LanguageService> = {}) =>
    make(
      { 'a.ts': 'A\nrun a\nB\nrun b\n', '.env': 'run=secret' },
      { language: { ...noLanguageServers, ...language } },
    );
  const outline = async () => [
    symbol('class', 'A', 1, [symbol('method', 'run()', 2, [symbol('variable', 'local', 2)])]),
    symbol('class', 'B', 3, [symbol('method', 'run()', 4)]),
  ];

  it('only reads, except to rename', () => {
    const tool = analyzeCodeTool(open().context);
    const inputs = [{ action: 'outline' }, null, { action: 'rename' }];
    assert.deepEqual(
      inputs.map((input) => onlyReads(tool, input)),
      [true, true, false],
    );
  });

  it('outlines from a line on, without the insides of functions', async () => {
    const { run } = open({ outline });
    assert.equal(
      await run({ action: 'outline', path: 'a.ts' }),
      'class A 1\n  method run() 2\nclass B 3\n  method run() 4',
    );
    assert.match(await run({ action: 'outline', path: 'a.ts', line: 3 }), /^class B/);
  });

  it('lists the choices for an ambiguous name, and takes a line or an outer name', async () => {
    const { run } = open({ outline, references: async ({ path }, at) => [{ ...at, path }] });
    const ask = (input: object) => run({ action: 'references', ...input });
    await assert.rejects(ask({ symbol: 'run' }), /2 things[^]*a.ts:2:run a\na.ts:4:run b/);
    assert.equal(await ask({ symbol: 'B.run' }), 'a.ts:4:run b');
    assert.equal(await ask({ symbol: 'run', path: 'a.ts', line: 2 }), 'a.ts:2:run a');
  });

  it('hides what a server found in a secret file or outside', async () => {
    const found = () =>
      ['a.ts', '.env', '../x.ts'].map((name) => ({ path: path(name), line: 1, column: 1 }));
    const { run, path } = open({
      outline,
      references: async () => found(),
      knownProblems: () => found().map((at) => ({ ...at, severity: 'error', message: 'Wrong' })),
    });
    assert.equal(
      await run({ action: 'references', symbol: 'A' }),
      '[2 outside the workspace or withheld.]\na.ts:1:A',
    );
    assert.match(await run({ action: 'problems' }), /^These are only.*\na.ts:1:1 error: Wrong$/);
  });

  it('never passes silence off as an answer', async () => {
    const { run } = open();
    assert.match(await run({ action: 'problems', path: 'a.ts' }), /^Not checked/);
    assert.match(await run({ action: 'outline', path: 'a.ts' }), /^No declarations were found/);
    assert.match(
      await run({ action: 'references', path: 'a.ts', symbol: 'run' }),
      /does not prove/,
    );
    await assert.rejects(run({ action: 'definition', symbol: 'run' }), /Find it with search/);
  });

  it('offers to leave out a wrong path, where the symbol is enough', async () => {
    const { run } = open();
    await assert.rejects(
      run({ action: 'references', symbol: 'A', path: '..' }),
      /outside.*\n.*without path/,
    );
    await assert.rejects(
      run({ action: 'outline', symbol: 'A', path: 'none' }),
      /does not exist.*$/,
    );
  });

  it('says where a symbol is declared, if not in the folder given', async () => {
    const { run, put } = open({ outline });
    put('lib/b.ts', '');
    await assert.rejects(
      run({ action: 'references', symbol: 'A', path: 'lib' }),
      /declared outside lib:\na\.ts:1:A\n.*without path/,
    );
  });

  it('refuses an invalid new name for a TypeScript identifier, and for nothing else', async () => {
    const { run, put } = open({ outline });
    put('a.md', 'A');
    put('quoted.ts', "'A'");
    const rename = { action: 'rename', symbol: 'A', new_name: 'two words' };
    await assert.rejects(run({ ...rename, path: 'a.ts' }), /holds a space/);
    for (const new_name of ['a-b', '1st', 'B.c', 'b()', 'a#'])
      await assert.rejects(run({ ...rename, path: 'a.ts', new_name }), /not a valid name/);
    for (const new_name of ['$b_1', '#own', '价格', 'größe'])
      await assert.rejects(run({ ...rename, path: 'a.ts', new_name }), /No language server/);
    for (const path of ['a.md', 'quoted.ts'])
      await assert.rejects(run({ ...rename, path }), /No language server can rename/);
  });

  const SHOP = {
    'shop/cart.py': 'class Cart:\n    def total(self, rate: float) -> int:\n        local = 1\n',
    'shop/__init__.py': 'from .cart import Cart\n',
    'main.py': 'from shop import Cart\nCart().total(1)\n',
    'other.rs': 'impl Till {\n    fn total() {}\n}\n',
  };

  it('outlines with signatures, and finds definitions, without a language server', async () => {
    const { run } = make(SHOP);
    assert.equal(
      await run({ action: 'outline', path: 'shop/cart.py' }),
      'class Cart 1-3\n  def total(self, rate: float) -> int 2-3',
    );
    assert.equal(await run({ action: 'outline', path: 'other.rs' }), 'Till:\n  fn total() 2');
    const define = async (input: object) =>
      (await run({ action: 'definition', ...input })).match(/^\S+:\d+/gm)?.sort();
    assert.deepEqual(await define({ symbol: 'total' }), ['other.rs:2', 'shop/cart.py:2']);
    assert.deepEqual(await define({ symbol: 'Till::total' }), ['other.rs:2']);
    assert.deepEqual(await define({ symbol: 'total', path: 'main.py' }), ['shop/cart.py:2']);
    assert.deepEqual(await define({ symbol: 'total', path: 'shop' }), ['shop/cart.py:2']);
  });

  it("maps a folder and lists a file's dependents", async () => {
    const { run, put } = make(SHOP);
    assert.match(
      await run({ action: 'map', path: 'shop' }),
      /\nshop\/cart\.py \(3 lines; imported by 1\)\n 1 class Cart\n/,
    );
    assert.match(
      await run({ action: 'dependents', path: 'shop/cart.py' }),
      /by 1 file, and by 1 more through those.*\nshop\/__init__\.py$/,
    );
    assert.match(await run({ action: 'dependents', path: 'main.py' }), /^No file was found/);
    put('a.rb', '');
    await assert.rejects(run({ action: 'dependents', path: 'a.rb' }), /not traced/);
    await assert.rejects(run({ action: 'map', path: 'main.py' }), /use outline/);
  });

  it('reports a syntax error where no server checks the file', async () => {
    const { run } = make({ 'a.go': 'package a\nfunc f() {\n\tg(1\n}\n' });
    assert.match(
      await run({ action: 'problems', path: 'a.go' }),
      /\na\.go:3:\d+ error: Syntax error/,
    );
  });

  it('says that a server is starting, and answers from the parser meanwhile', async () => {
    const starting = () => Promise.reject(new ServerStarting('python'));
    const language = {
      ...noLanguageServers,
      outline: starting,
      definitions: starting,
      references: starting,
    };
    const { run } = make({ ...SHOP, 'a.rb': '' }, { language });
    await assert.rejects(run({ action: 'references', symbol: 'Cart' }), /may still be starting/);
    await assert.rejects(run({ action: 'outline', path: 'a.rb' }), /may still be starting/);
    assert.match(await run({ action: 'definition', symbol: 'Cart' }), /^shop\/cart\.py:1:/);
  });

  it('refuses a reserved word as a new name, except for a property of a script', async () => {
    const { run } = make({ ...SHOP, 'a.ts': 'const size = 1;\ntype Box = { open(): void };\n' });
    const rename = (path: string, symbol: string, new_name: string) =>
      run({ action: 'rename', path, symbol, new_name });
    await assert.rejects(rename('a.ts', 'size', 'class'), /class is a reserved word in TypeScript/);
    await assert.rejects(rename('a.ts', 'Box', 'string'), /reserved word/);
    await assert.rejects(rename('shop/cart.py', 'total', 'lambda'), /reserved word in Python/);
    await assert.rejects(rename('other.rs', 'total', 'match'), /reserved word in Rust/);
    await assert.rejects(rename('a.ts', 'open', 'delete'), /No language server can rename/);
    await assert.rejects(rename('a.ts', 'size', 'type'), /No language server can rename/);
  });

  it('names what a call lacks', async () => {
    const { run } = open();
    await assert.rejects(run({ action: 'outline' }), /needs path/);
    await assert.rejects(run({ action: 'definition' }), /needs symbol/);
    await assert.rejects(run({ action: 'rename', symbol: 'A' }), /needs new_name/);
    await assert.rejects(
      run({ action: 'rename', path: 'a.ts', symbol: 'A', new_name: 'A' }),
      /already called A/,
    );
  });
});
