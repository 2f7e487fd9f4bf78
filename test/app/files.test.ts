import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { editing, reading, startApp, writing } from '../support/app';
import { listResults } from '../support/transcript';
import { until } from '../tools/shell/support';

describe('The files of a project', () => {
  let rig;
  beforeEach(async () => void (rig = await startApp()));
  afterEach(async () => {
    await rig.close();
    assert.deepEqual(rig.server.refused, []);
  });

  it('answer each of many searches in one step', async () => {
    const page = 'app/(shop)/page.tsx';
    const p = rig.open({
      [page]: 'a\ntotal\nb\n',
      'app/shop/page.tsx': 'total\n',
      'node_modules/x/index.js': 'total\n',
    });
    const inputs = [{ glob: 'app/(shop)/**', context: 1 }, ...Array(20).fill({ files_only: true })];
    const calls = inputs.map((input) => ({
      name: 'search',
      input: { pattern: 'total', ...input },
    }));
    const { messages } = await p.say(p.start(), 'Search', { calls });
    const [first, ...others] = messages.at(-1).results.map(({ text }) => text);
    assert.equal(first, `${page}-1-a\n${page}:2:total\n${page}-3-b`);
    assert.deepEqual(others, Array(20).fill(`${page}\napp/shop/page.tsx`));
  });

  it('are not written in a folder named ~, or once the workspace is gone', async () => {
    const p = rig.open({ a: '' });
    const conversation = p.start();
    let goOn;
    const gate = new Promise((resolve) => (goOn = resolve));
    const calls = [{ name: 'write_file', input: { path: 'x.txt', content: 'x' } }];
    const saying = p.say(conversation, 'Write', writing('~/x.txt', 'x'), { calls, gate });
    await until(() => rig.server.requests.length === 2);
    assert.equal(existsSync(p.path('~')), false);
    rmSync(p.folder, { recursive: true });
    goOn();
    await saying;
    const [home, gone] = listResults(conversation);
    assert.match(home, /outside the workspace/);
    assert.match(gone, /no longer exists/);
    assert.equal(existsSync(p.folder), false);
  });

  it('are only read in Ask mode', async () => {
    const p = rig.open({ a: '1' });
    const conversation = p.start();
    conversation.choose('ask');
    const { tools, messages } = await p.say(conversation, 'Fix it', editing('a', '1', '2'));
    // It may run commands in a sandbox that cannot write.
    assert.doesNotMatch(tools.join(), /edit|write|move|delete/);
    assert.match(messages.at(-1).results[0].text, /edit_file/);
    assert.equal(p.text('a'), '1');
  });

  it('are reached only by the listed tools, which withhold the secret ones', async () => {
    rig.host.user.tools = ['read_file'];
    const p = rig.open({ '.env': 'TOKEN=hush\n' });
    const { tools, messages } = await p.say(p.start(), 'Any secrets?', reading('.env'));
    assert.match(messages.at(-1).results[0].text, /loupe\.secretFiles/);
    assert.deepEqual(tools, ['read_file']);
  });
});
