import assert from 'node:assert/strict';
import { findTextCalls } from '../../src/providers/wire/text-calls';
import type { ScriptedReply } from '../support/model-server';
import { retrying } from '../support/retrying';
import { ask, servers } from './asking';

const JSON_CALL = '{"name": "read_file", "arguments": {"path": "a"}}';
const TAGGED = `<tool_call>\n${JSON_CALL}\n</tool_call>`;
const XML = '<function=read_file>\n<parameter=path>\na\n</parameter>\n</function>';

describe('Markup from a server without parsers', () => {
  const start = servers();

  async function inAnyChunks(script: ScriptedReply) {
    const server = await start();
    const sizes = [1, 3, 1000];
    server.script(...sizes.map((chunkSize) => ({ ...script, chunkSize })));
    return Promise.all(sizes.map(() => ask(retrying(server.profile(), undefined))));
  }

  it('becomes thinking between think tags', async () => {
    for (const reply of await inAnyChunks({ text: '\n<think>a < b</think>\n\nYes <b>' })) {
      assert.deepEqual(
        [reply.streamed('thinking'), reply.streamed('text').trim()],
        ['a < b', 'Yes <b>'],
      );
      assert.deepEqual(reply.blocks, [
        { type: 'thinking', text: 'a < b' },
        { type: 'text', text: 'Yes <b>' },
      ]);
    }
  });

  it('becomes thinking before a closing tag that nothing opened', async () => {
    for (const reply of await inAnyChunks({ text: 'Hmm.\n</think>\n\nYes' }))
      assert.equal(reply.text, 'Yes');
  });

  const calls: [how: string, text: string, count: number, prose?: string][] = [
    ['as an array', `<tool_call>[${JSON_CALL}, ${JSON_CALL}]</tool_call>`, 2],
    ['as one object in each tag', `I will look.\n${TAGGED}\n${TAGGED}`, 2, 'I will look.'],
    ['after thinking', `<think>Hmm</think>${TAGGED}`, 1],
    ['without a closing tag', `<tool_call>${JSON_CALL}`, 1],
    ['as bare JSON', JSON_CALL.replace('arguments', 'parameters'), 1],
    ['as indented JSON', JSON.stringify(JSON.parse(JSON_CALL), null, 2), 1],
    [
      'as XML',
      `I will look.\n<tool_call>\n${XML}\n</tool_call>\n<tool_call>${XML}`,
      2,
      'I will look.',
    ],
    ['as XML on one line', `<tool_call>${XML.replaceAll('\n', '')}</tool_call>`, 1],
    ['as XML without its first tag', `${XML}\n</tool_call>`, 1],
    ['as JSON in a function tag', '<function=read_file>{"path":"a"}</function>', 1],
  ];
  for (const [how, text, count, prose = ''] of calls) {
    it(`becomes calls, and is not streamed, when written ${how}`, async () => {
      for (const reply of await inAnyChunks({ text })) {
        assert.deepEqual(
          reply.calls.map(({ input }) => input),
          Array(count).fill('{"path":"a"}'),
        );
        assert.deepEqual([reply.text, reply.streamed('text').trim()], [prose, prose]);
      }
    });
  }

  const quotations = {
    'between paragraphs': `Like this:\n${TAGGED}\nThat is all.`,
    'in a sentence': `The format is ${TAGGED}`,
    'in a code block': `\`\`\`\n${TAGGED}\n\`\`\``,
    'for a tool that was not offered': TAGGED.replace('read_file', 'launch'),
    'only a mention': 'It ends with `</think>` or <tool_call> or <tool',
    'XML in a code block': `\`\`\`\n${XML}\n\`\`\``,
    'ordinary JSON': '{"name": "Ada"}',
  };
  for (const [how, text] of Object.entries(quotations)) {
    it(`stays text when it is ${how}`, async () => {
      for (const reply of await inAnyChunks({ text })) {
        assert.deepEqual(reply.blocks, [{ type: 'text', text }]);
        assert.equal(reply.streamed('text'), text);
      }
    });
  }

  it('becomes a cut call when the token limit ends it', async () => {
    for (const text of [TAGGED.slice(0, 50), XML.slice(0, 40), XML.replace('</function>', '')]) {
      for (const reply of await inAnyChunks({ text, stop: 'length' })) {
        assert.equal(reply.calls[0]?.cut, true);
      }
    }
  });

  it('takes the types of XML parameters from the schema, and keeps text exactly', () => {
    const values = {
      text: '  5\n</parameter> <b>\n',
      digits: '5',
      count: '5',
      all: 'True',
      list: '["a"]',
    };
    const types = ['string', 'string', 'integer', 'boolean', 'array'];
    const properties = Object.fromEntries(
      Object.keys(values).map((key, n) => [key, { type: types[n] }]),
    );
    const body = Object.entries(values).map(
      ([key, text]) => `<parameter=${key}>\n${text}\n</parameter>`,
    );
    const tools = [{ name: 't', description: '', schema: { properties } }];
    const [call] = findTextCalls(
      `<function=t>\n${body.join('\n')}\n</function>`,
      tools,
      false,
    )!.calls;
    assert.deepEqual(JSON.parse(call.input), { ...values, count: 5, all: true, list: ['a'] });
  });
});
