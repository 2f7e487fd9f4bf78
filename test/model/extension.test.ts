import assert from 'node:assert/strict';
import { startOllama, type LocalModel } from '../../scripts/local-model';
import { startSession, type Session } from '../support/session';

const SLOW = { timeout: 600_000 };

describe('The packaged extension with a real model', () => {
  let local: LocalModel;
  let session: Session;
  before(async () => {
    local = await startOllama({ contextWindow: 8192, greedy: true });
    const { model, baseUrl } = local;
    const profile = { name: 'real', provider: 'openai-compatible', model, baseUrl };
    session = await startSession({
      files: {
        'package.json': '{ "name": "shop", "main": "server.js" }\n',
        'server.js': "const { port } = require('./config.json');\nconsole.log(port);\n",
        'config.json': '{ "port": 7431 }\n',
      },
      model: false,
      settings: { 'loupe.profiles': [{ ...profile, contextWindow: 8192, maxOutputTokens: 300 }] },
    });
  });
  after(async () => {
    await session?.close();
    await local?.stop();
  });
  const finished = async () => {
    await session.transcript.getByText(/\d+ out/).waitFor(SLOW);
    return session.transcript.innerText();
  };

  it('reads a file with a tool, and answers from it', async () => {
    await session.newChat();
    await session.say('Read config.json and tell me the port.');
    assert.match(await finished(), /Read\s+config\.json[^]*7431/);
  });

  it('answers Analyze This Folder after the map', async () => {
    await session.command('Loupe: Analyze This Folder');
    await session.page.locator('.quick-input-list').getByText('A subfolder').waitFor();
    await session.page.keyboard.press('Enter');
    await session.sees('Entry points');
    await finished();
    assert.equal(await session.button('Retry').count(), 0);
    assert.ok(await session.button('Save as Markdown').count());
  });
});
