import assert from 'node:assert/strict';
import type { ScriptedReply } from '../support/model-server';
import { retrying } from '../support/retrying';
import { ask, servers } from './asking';

const JSON_CALL = '{"name": "read_file", "arguments": {"path": "a"}}';
const TAGGED = `<tool_call>\n${JSON_CALL}\n</tool_call>`;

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
    for (const reply of await inAnyChunks({ text: TAGGED.slice(0, 50), stop: 'length' })) {
      assert.equal(reply.calls[0]?.cut, true);
    }
  });
});
