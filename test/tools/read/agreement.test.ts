import assert from 'node:assert/strict';
import { rgPath } from '@vscode/ripgrep';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { MAX_FILE_BYTES } from '../../../src/files/types';
import { readFileTool } from '../../../src/tools/read/read-file';
import { searchTool } from '../../../src/tools/read/search';
import { workspacesFor } from '../../support/read-tools';

const WORDS = [
  'hit',
  'say("hi")',
  'a\\b',
  '中文',
  'é',
  '\t',
  ' ',
  '\0',
  '\x1b[0m',
  'x'.repeat(180),
];
const PATTERNS = ['hit', '^hit', 'hit$', 'say\\("hi"\\)', 'a\\\\b', '中文', 'é', 'cell 2'];

const line = fc.array(fc.constantFrom(...WORDS), { maxLength: 3 }).map((words) => words.join(''));
const lineEnd = fc.constantFrom('\n', '\r\n', '\r', '\r\r\n');
const text = fc
  .tuple(
    fc.constantFrom('', '\uFEFF', 'pad\n'.repeat(150)),
    fc.array(fc.tuple(line, lineEnd)),
    line,
  )
  .map((parts) => parts.flat(2).join(''));
const file = fc.record({
  texts: fc.array(text, { minLength: 1, maxLength: 2 }),
  isNotebook: fc.boolean(),
  isUnsaved: fc.integer({ min: 0, max: 5 }).map((die) => die === 5),
  encoding: fc.constantFrom('utf8', 'utf16le', 'utf16be', 'gbk', 'windows1252', 'cp850'),
  addBOM: fc.boolean(),
});
const setting = fc.constantFrom('utf8', 'gbk', 'windows1252', 'cp850', 'guess');

/** As Python writes it, with escapes for all that is not ASCII. */
function toNotebook(sources: string[]): string {
  const cells = sources.map((source) => ({
    cell_type: 'code',
    source,
    outputs: [{ text: 'hit' }],
  }));
  const escape = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify({ cells }, undefined, 1).replace(/[\u0080-\uffff]/g, escape);
}

for (const [engine, program] of Object.entries({ ripgrep: rgPath, 'no ripgrep': undefined })) {
  describe(`read_file and search with ${engine}`, () => {
    const open = workspacesFor(searchTool);
    const ripgrep = async () => program;

    it('agree on every line, whatever the encoding, line ends or format', async function () {
      this.timeout(120_000);
      let compared = 0;
      const files = fc.array(file, { minLength: 8, maxLength: 8 });
      const property = fc.asyncProperty(files, setting, async (files, setting) => {
        const isGuessed = setting === 'guess';
        const { put, path, editor, context, call, run } = open(
          {},
          { ripgrep, mixesEncodings: () => isGuessed, maxResultChars: 1e6 },
        );
        const guesses = new Map<string, string>();
        editor.encoding = isGuessed ? 'utf8' : setting;
        editor.getEncoding = async (at) => (isGuessed && guesses.get(at)) || editor.encoding;

        const shown: string[][] = [];
        for (const [index, { texts, isNotebook, isUnsaved, encoding, addBOM }] of files.entries()) {
          const name = `${index}.${isNotebook ? 'ipynb' : 'txt'}`;
          const content = isNotebook ? toNotebook(texts) : texts.join('');
          put(name, iconv.encode(isUnsaved ? 'hit' : content, encoding, { addBOM }));
          if (isUnsaved) editor.buffers.set(path(name), content);
          if (!encoding.startsWith('utf')) guesses.set(path(name), encoding);
          const read = await readFileTool(context)
            .run({ path: name }, call())
            .catch((error: Error) => void assert.match(error.message, /binary file/));
          for (const [, number, text] of read?.text.matchAll(/^(\d+)\|([^\n]*)/gm) ?? []) {
            shown.push([`${name}:${number}`, text]);
          }
        }
        for (const pattern of PATTERNS) {
          const wanted = shown.filter(([, text]) => new RegExp(pattern).test(text));
          const found = (await run({ pattern })).match(/^\d\.\w+:\d+/gm) ?? [];
          assert.deepEqual([pattern, ...found], [pattern, ...wanted.map(([at]) => at)]);
          compared += wanted.length;
        }
      });
      await fc.assert(property, { seed: 1, numRuns: 20, endOnFailure: true });
      assert.ok(compared > 300, `${compared} lines`);
    });

    it('agree on a very large file with mixed line ends', async () => {
      // The CRLF lies across the end of the first megabyte, where both take their next piece.
      const start = `${'x'.repeat(2 ** 20 - 1)}\r\n`;
      const rows = `${'x'.repeat(1021)}\r\r\n`.repeat(MAX_FILE_BYTES / 1024);
      const { run, context, call } = open({ log: `${start}${rows}a\0\rhit\rb` }, { ripgrep });
      assert.equal(await run({ pattern: 'hit' }), 'log:32771:hit');
      const page = await readFileTool(context).run({ path: 'log', offset: 32_770 }, call());
      assert.equal(page.text, '32770|a\0\n32771|hit\n32772|b');
    });
  });
}
