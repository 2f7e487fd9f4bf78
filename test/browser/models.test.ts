import assert from 'node:assert/strict';
import { startModelServer } from '../support/model-server';
import { eventually, useSession } from '../support/session';

const QWEN = 'unsloth/qwen3-coder';

describe('Setting up and waiting for a model', () => {
  const loupe = useSession({
    files: { 'a.txt': 'a\n' },
    model: false,
    server: { models: ['llama3', QWEN], vision: false },
  });
  const listSaved = () => (loupe.saved()['loupe.profiles'] ?? []).map(({ model }) => model);
  const useModel = async (model: string) => {
    const profile = loupe.server.profile('openai-compatible', { name: model, model });
    await loupe.setSettings({ 'loupe.profiles': [profile], 'loupe.profile': model });
    await loupe.panel.getByRole('option', { name: model }).waitFor({ state: 'attached' });
  };
  const choose = async (source: string) => {
    await loupe.command('Loupe: Select Model');
    await loupe.quickInput.getByPlaceholder('Choose a model, or where').fill(source);
    await loupe.pick(source);
  };
  const typeModel = async (text: string) => {
    await choose('Other OpenAI-compatible server');
    await loupe.enter('The address of the server', loupe.server.url);
    await loupe.quickInput.getByText(QWEN).waitFor();
    await loupe.page.keyboard.type(text);
    await loupe.page.keyboard.press('Enter');
  };

  it('asks Azure for a deployment, and mends the address from its portal', async () => {
    const azure = await startModelServer({ azure: true, models: ['prod'], key: 'key' });
    try {
      await choose('Azure OpenAI');
      const pasted = `${azure.url}/openai/deployments/prod/chat/completions?api-version=1`;
      await loupe.enter('The address of the server', pasted);
      await loupe.enter('API key for', 'key');
      await loupe.enter('The name of your deployment', 'prod');
      await eventually(() => assert.equal(loupe.saved()['loupe.profile'], 'prod'));
      await loupe.newChat();
      azure.script({ text: 'Deployed.' });
      await loupe.say('Hi');
      await loupe.sees('Deployed.');
    } finally {
      await azure.close();
    }
  });

  it('removes a profile', async () => {
    await useModel('prod');
    await choose('Remove a Profile');
    await loupe.pick('prod');
    await loupe.page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
    await loupe.quickInput.getByPlaceholder('Choose a model, or where').waitFor();
    await loupe.page.keyboard.press('Escape');
    await eventually(() => assert.deepEqual(listSaved(), []));
  });

  it('saves the listed model that matches what is typed, and no other without asking', async () => {
    await typeModel('qwne');
    await loupe.quickInput.getByText('does not list this id').waitFor();
    await loupe.page.keyboard.press('Escape');
    await typeModel('qwen');
    await eventually(() => assert.equal(loupe.saved()['loupe.profile'], QWEN));
    assert.deepEqual(listSaved(), [QWEN]);
  });

  it('shows how long a server has been silent, and asks again on Retry', async () => {
    await useModel(QWEN);
    loupe.expect({ text: 'Half a', hang: true });
    await loupe.say('Hi');
    await loupe.sees(/has sent nothing for 1\d/);
    await loupe.capture('silence');
    await loupe.button('Retry').click();
    assert.equal((await loupe.answered()).messages.length, 1);
    assert.doesNotMatch(await loupe.transcript.innerText(), /Half a|sent nothing/);
  });

  it('says at once, in a new chat, that the model has refused an image', async () => {
    await useModel(QWEN);
    const png = (
      await loupe.page.screenshot({ clip: { x: 0, y: 0, width: 9, height: 9 } })
    ).toString('base64');
    await loupe.page.evaluate(`navigator.clipboard.write([new ClipboardItem({
      'image/png': new Blob([Uint8Array.from(atob('${png}'), (c) => c.charCodeAt(0))], { type: 'image/png' }),
    })])`);
    await loupe.input.press('ControlOrMeta+V');
    await loupe.panel.locator('.chip img').waitFor();
    await loupe.say('See this?');
    await loupe.sees('Retry to go on without them');
    await loupe.capture('refused-image');
    assert.equal(loupe.server.refused.splice(0).length, 1);

    await loupe.newChat();
    await loupe.input.press('ControlOrMeta+V');
    await loupe.panel.getByRole('alert').getByText('cannot see images').waitFor();
  });
});
