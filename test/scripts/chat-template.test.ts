import assert from 'node:assert/strict';
import { Template } from '@huggingface/jinja';
import { chatTemplate, inOwnWords } from '../../scripts/local-model/chat-template';

describe('A chat template', () => {
  it("takes the model's own words round the system text and the tools", async () => {
    const own = `Hello $&. {{ messages[0].content }} Tools:
{% for tool in tools %}{{ tool }}
{% endfor %}Call them.|`;
    const worded = new Template(inOwnWords(await chatTemplate('smollm3.jinja'), own));
    const text = worded.render({
      messages: [{ role: 'system', content: 'Be brief.' }],
      tools: [{ name: 'a' }, { name: 'b' }],
    });
    assert.equal(text, 'Hello $&. Be brief. Tools:\n{"name": "a"}\n{"name": "b"}\nCall them.|');
  });

  it('is refused if the model has no words for tools', () => {
    assert.throws(() => inOwnWords('', '{{ messages[0].content }}'), /shows no tools/);
  });
});
