import assert from 'node:assert/strict';
import fc from 'fast-check';
import { FrontMatter, Malformed } from '../src/agents/front-matter';
import { formatEntry, parseLog } from '../src/conversation/log/log-format';
import { createTitle } from '../src/conversation/title';
import { toLf } from '../src/files/lines';
import { describeCells, parseCells } from '../src/files/notebook';
import { withMarkup } from '../src/providers/wire/markup';
import { exactMatches, indentedMatches, replaced } from '../src/tools/edit/match-text';
import { judge } from '../src/policy/command-rules';
import { said } from './support/conversations';

const OPTIONS = { seed: 11, numRuns: Number(process.env.LOUPE_RUNS ?? 500) };

/** Text made of a grammar's own pieces, with any other characters among them. */
const soup = (...pieces: string[]) =>
  fc
    .array(
      fc.oneof(
        { weight: 6, arbitrary: fc.constantFrom(...pieces) },
        fc.string({ unit: 'binary', maxLength: 3 }),
      ),
      { maxLength: 16, size: 'max' },
    )
    .map((parts) => parts.join(''));

describe('Our parsers, on random input', () => {
  it('read back every log entry, whatever torn lines lie between', () => {
    const texts = fc.array(soup('\n', '\r', '\u2028', '"', '\\', '\ud83d', '}'));
    const property = fc.property(texts, fc.nat(), (texts, cut) => {
      const entries = texts.map((text) => ({ type: 'notice', text, at: 1 }));
      const lines = entries.map(formatEntry);
      const torn = lines.map((line) => `${line.slice(0, cut % (line.length - 1))}\n${line}`);
      assert.deepEqual(parseLog(torn.join('')), entries);
    });
    fc.assert(property, OPTIONS);
  });

  it('give front matter, or a fault on a line of the file', () => {
    const yaml = soup(
      '\n',
      '\r\n',
      '---\n',
      'tools: ',
      'description: ',
      '[',
      ']',
      '*a',
      '&a ',
      '- ',
      '"',
    );
    const property = fc.property(yaml, (yaml) => {
      const text = `---\n${yaml}\n---\n`;
      try {
        const fields = new FrontMatter(text);
        assert.ok(fields.list('tools')?.every((name) => typeof name === 'string') ?? true);
        assert.ok(fields.required('description'));
      } catch (error) {
        assert.ok(error instanceof Malformed, error);
        assert.ok(error.line >= 1 && error.line <= text.split('\n').length);
      }
    });
    fc.assert(property, OPTIONS);
  });

  it('find the same thinking and calls however a reply is chunked, and only offered calls', () => {
    const call = (name) => `{"name":"${name}","arguments":{}}`;
    const tags = ['<think>', '</think>', '<tool_call>', '</tool_call>', '<', '```', '\n', '[', ']'];
    const reply = async (text, size) => {
      let streamed = '';
      const provider = withMarkup({
        async reply(_, { emit }) {
          for (let at = 0; at < text.length; at += size)
            emit({ type: 'text', text: text.slice(at, at + size) });
          return { blocks: [{ type: 'text', text }], stop: 'end' };
        },
      });
      const emit = (event) => event.type === 'text' && (streamed += event.text);
      const { blocks } = await provider.reply({ tools: [{ name: 'ours' }] }, { emit });
      return { blocks, streamed };
    };
    const text = soup(...tags, call('ours'), call('other'), 'Words.');
    const property = fc.asyncProperty(text, fc.integer({ min: 1, max: 9 }), async (text, size) => {
      const { blocks, streamed } = await reply(text, size);
      assert.deepEqual(blocks, (await reply(text, Infinity)).blocks);
      assert.ok(blocks.every(({ type, name }) => type !== 'tool_call' || name === 'ours'));
      if (!/think>|ours/.test(text)) assert.equal(streamed, text);
    });
    return fc.assert(property, OPTIONS);
  });

  it('never allow a command without a rule, in any shell', () => {
    const command = soup(
      'ls',
      ' ',
      ';',
      '&&',
      '|',
      '$(',
      ')',
      '`',
      '"',
      "'",
      '\\',
      '\n',
      '>',
      '<<',
      '#',
      '{',
      '}',
    );
    const property = fc.property(
      command,
      fc.constantFrom('bash', 'sh', 'powershell'),
      (text, dialect) => {
        assert.notEqual(judge(text, dialect, { allow: [], deny: [] }).action, 'run');
      },
    );
    fc.assert(property, OPTIONS);
  });

  it('match only whole, separate spans, and change nothing outside them', () => {
    const text = soup('a', 'b', '\n', '\r\n', '\t', '  ', '$&');
    const property = fc.property(text, text.filter(Boolean), text, (around, oldText, newText) => {
      const whole = `<${around}${oldText}${around}>`;
      for (const find of [exactMatches, indentedMatches]) {
        const [match] = find(whole, oldText, newText);
        if (!match) continue;
        // Matches count in text whose line ends are all LF.
        const [plain, after] = [whole, replaced(whole, [match])].map(toLf);
        assert.ok(
          after.startsWith(plain.slice(0, match.start)) && after.endsWith(plain.slice(match.end)),
        );
        assert.equal(
          plain.slice(match.start, match.end).replace(/\s/g, ''),
          oldText.replace(/\s/g, ''),
        );
      }
    });
    fc.assert(property, OPTIONS);
  });

  it('describe a notebook or decline it, whatever its cells hold', () => {
    const cell = fc.oneof(
      fc.jsonValue(),
      fc.record({ cell_type: fc.jsonValue(), source: fc.jsonValue() }),
    );
    const property = fc.property(fc.oneof(fc.array(cell), fc.jsonValue()), (cells) => {
      const parsed = parseCells(JSON.stringify({ cells }));
      assert.ok(!parsed || typeof describeCells(parsed) === 'string');
    });
    fc.assert(property, OPTIONS);
  });

  it('make a short title of one line from any message', () => {
    const property = fc.property(soup('\n', '. ', '。', '😀'.repeat(30), 'word ', '.'), (text) => {
      assert.match(createTitle(said(text)), /^.{1,80}$/);
    });
    fc.assert(property, OPTIONS);
  });
});
