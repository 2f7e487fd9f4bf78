import assert from 'node:assert/strict';
import fc from 'fast-check';
import { findSyntaxErrors, readSymbols } from '../../src/map/source-text';

/** Each file's lines, then its symbols as `lines kind owner.name: signature`. */
const SAMPLES: Record<string, [string[], string[]]> = {
  'a.ts': [
    [
      'export class Cart<T> extends Base {',
      '  private items: T[] = [];',
      '  @logged',
      '  total(',
      '    rate: number, // a share',
      '  ): number { const local = 1; return local; }',
      '  onClick = (event: Event) => {};',
      '}',
      'export const add = async (a: number) => { function inner() {} };',
      "const KEY = 'not shown';",
      'namespace Shop { export interface Till { open(): void } }',
      'export default function () {}',
    ],
    [
      '1-8 class Cart: class Cart<T> extends Base',
      '2-2 property Cart.items: private items: T[]',
      '3-6 method Cart.total: total(rate: number): number',
      '7-7 method Cart.onClick: onClick = (event: Event)',
      '9-9 function add: const add = async (a: number)',
      '10-10 constant KEY: const KEY',
      '11-11 namespace Shop: namespace Shop',
      '11-11 interface Shop.Till: interface Till',
      '11-11 method Till.open: open(): void',
      '12-12 function default: export default function ()',
    ],
  ],
  'a.js': [
    [
      "const fs = require('fs');",
      'exports.run = function (a) {};',
      'Cart.prototype.total = function () {};',
      'module.exports = { create(context) {}, size: 1 };',
      '(function () { function wrapped() {} })();',
    ],
    [
      '2-2 function run: exports.run = function (a)',
      '3-3 method Cart.total: Cart.prototype.total = function ()',
      '4-4 function create: create(context)',
      '5-5 function wrapped: function wrapped()',
    ],
  ],
  'a.py': [
    [
      'class Größe(Base):',
      '    @property',
      '    async def total(self, rate=7 // 2) -> int:  # why',
      '        local = 1',
      'try:',
      '    LIMIT: int = 5',
      'except E:',
      '    def fallback(sign=" # "): pass',
    ],
    [
      '1-4 class Größe: class Größe(Base)',
      '2-4 method Größe.total: async def total(self, rate=7 // 2) -> int',
      '6-6 constant LIMIT: LIMIT: int',
      '8-8 function fallback: def fallback(sign=" # ")',
    ],
  ],
  'a.go': [
    [
      'package a',
      'type Cart[T any] struct {',
      '\tItems []T `json:"items"`',
      '}',
      'func (c *Cart[T]) Total() int { x := 1; return x }',
      'const (',
      '\tLimit = 5',
      ')',
    ],
    [
      '2-4 struct Cart: type Cart[T any] struct',
      '3-3 property Cart.Items: Items []T',
      '5-5 method Cart.Total: func (c *Cart[T]) Total() int',
      '7-7 constant Limit: Limit',
    ],
  ],
  'a.rs': [
    [
      '#[derive(Debug)]',
      'pub struct Cart<T> { items: Vec<T> }',
      'impl<T> Display for Cart<T> {',
      '    fn fmt(&self) -> Result { let x = 1; }',
      '}',
      'mod inner { fn run() {} }',
      'cfg_net! {',
      '    pub fn bind() {}',
      '}',
    ],
    [
      '1-2 struct Cart: pub struct Cart<T>',
      '2-2 property Cart.items: items: Vec<T>',
      '4-4 method Cart.fmt: fn fmt(&self) -> Result',
      '6-6 namespace inner: mod inner',
      '6-6 function inner.run: fn run()',
      '8-8 function bind: pub fn bind()',
    ],
  ],
  'A.java': [
    [
      'public class A {',
      '  @Override',
      '  public int total(int rate) throws E { int x = 1; }',
      '  A() {}',
      '  enum Size { BIG(1); void f() {} }',
      '}',
    ],
    [
      '1-6 class A: public class A',
      '2-3 method A.total: public int total(int rate) throws E',
      '4-4 constructor A.A: A()',
      '5-5 enum A.Size: enum Size',
      '5-5 constant Size.BIG: BIG',
      '5-5 method Size.f: void f()',
    ],
  ],
  'a.c': [
    [
      '#define MAX(a, b) a',
      'typedef struct { int (*run)(void); } Job;',
      'SHOP_API char *copy(char *new) { int class = 1; }',
    ],
    [
      '1-1 macro MAX: #define MAX(a, b)',
      '2-2 struct Job: typedef struct',
      '2-2 property Job.run: int (*run)(void)',
      '3-3 function copy: char *copy(char *new)',
    ],
  ],
  'a.cpp': [
    [
      'namespace shop {',
      'class SHOP_EXPORT Cart : public Base {',
      '  int total() const;',
      '};',
      'Cart::Cart(int a) : a_(a) {}',
      'template <class T> T &first(T a) { return a; }',
      '}',
    ],
    [
      '2-4 class Cart: class SHOP_EXPORT Cart : public Base',
      '3-3 method Cart.total: int total() const',
      '5-5 constructor Cart.Cart: Cart::Cart(int a)',
      '6-6 function first: template <class T> T &first(T a)',
    ],
  ],
  'A.cs': [
    [
      'namespace Shop;',
      'public class A {',
      '  [Obsolete]',
      '  public int Total(int rate) => rate;',
      '  public string Name { get; set; }',
      '  private int count = 1;',
      '}',
    ],
    [
      '2-7 class A: public class A',
      '3-4 method A.Total: public int Total(int rate)',
      '5-5 property A.Name: public string Name',
      '6-6 property A.count: private int count',
    ],
  ],
};

describe("One file's text", () => {
  for (const [path, [lines, expected]] of Object.entries(SAMPLES)) {
    it(`gives the symbols of ${path} with signatures and without locals, and its syntax errors`, async () => {
      const text = `${lines.join('\r\n')}\r\n`;
      const symbols = (await readSymbols(path, text))!;
      const rows = symbols.map(
        ({ startLine, endLine, kind, parent, name, signature }) =>
          `${startLine}-${endLine} ${kind} ${parent ? `${parent}.` : ''}${name}: ${signature}`,
      );
      assert.deepEqual(rows, expected);
      for (const { name, line, column } of symbols)
        assert.ok(lines[line - 1].startsWith(name, column - 1), name);
      assert.deepEqual(await findSyntaxErrors(path, text), []);
      const errors = await findSyntaxErrors(path, `${text})\r\n`);
      assert.deepEqual(errors, [
        {
          line: lines.length + 1,
          column: 1,
          message: `${/\.c(pp)?$/.test(path) ? 'Possible syntax' : 'Syntax'} error at: )`,
        },
      ]);
    });
  }

  it('finds the faults of indentation that the Python grammar lets pass', async () => {
    const check = async (text: string) =>
      (await findSyntaxErrors('a.py', text))!.map(({ line }) => line);
    assert.deepEqual(await check('def f():\nreturn 1\n'), [1]);
    assert.deepEqual(await check('def f():\n    a = 1\n      b = 2\n'), [3]);
    assert.deepEqual(
      await check('def f():\n    a = (1,\n  2); b = 2\n  # note\n    if a: pass\n'),
      [],
    );
  });

  it('is read wherever it is cut off', async () => {
    const property = fc.asyncProperty(
      fc.constantFrom(...Object.keys(SAMPLES)),
      fc.nat(300),
      fc.nat(20),
      async (path, at, gap) => {
        const text = SAMPLES[path][0].join('\n');
        for (const broken of [text.slice(0, at), text.slice(0, at) + text.slice(at + gap)]) {
          for (const { startLine, line, endLine } of (await readSymbols(path, broken))!)
            assert.ok(startLine <= line && line <= endLine);
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('is not judged in another language, or past the limit of size', async () => {
    assert.equal(await readSymbols('a.rb', 'def a; end'), undefined);
    assert.equal(await findSyntaxErrors('a.py', 'x = 1\n'.repeat(200_000)), undefined);
  });
});
