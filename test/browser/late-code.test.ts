import assert from 'node:assert/strict';
import { calling, useSession } from '../support/session';

describe('Code that the packaged extension reads on first use', () => {
  const loupe = useSession({ files: { 'cart.txt': 'total\n' } });

  for (const format of ['anthropic', 'openai'] as const) {
    it(`calls a tool over the ${format} wire format`, async () => {
      const profile = loupe.server.profile(format);
      await loupe.setSettings({ 'loupe.profiles': [profile], 'loupe.profile': profile.name });
      const { messages } = await loupe.run(
        'Read the wheelbarrow cart',
        calling('read_file', { path: 'cart.txt' }),
      );
      assert.match(messages.at(-1)!.results[0]!.text, /total/);
      assert.match(loupe.server.hits.at(-1)!.url!, format === 'openai' ? /responses/ : /messages/);
    });
  }

  it('recalls an earlier conversation', async () => {
    await loupe.run('Mend the wheelbarrow cart');
    await loupe.newChat();
    const { messages } = await loupe.run('Recall', calling('recall', { query: 'wheelbarrow' }));
    assert.match(messages.at(-1)!.results[0]!.text, /wheelbarrow cart/);
  });
});
