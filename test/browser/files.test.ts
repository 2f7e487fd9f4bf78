import assert from 'node:assert/strict';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createJimp } from '@jimp/core';
import png from '@jimp/js-png';
import { measureImage } from '../../src/files/image/image';
import { calling, eventually, gate, useSession } from '../support/session';

describe('The files of a project, for the packaged extension', () => {
  const loupe = useSession({
    files: {
      'app/(shop)/page.tsx': 'a\ntotal\nb\n',
      'app/shop/page.tsx': 'total\n',
      'node_modules/x/index.js': 'total\n',
    },
    settings: { 'loupe.edits': 'auto' },
  });

  it('sends an image that it reads, scaled down', async () => {
    const Jimp = createJimp({ formats: [png] });
    const shot = new Jimp({ width: 3136, height: 400, color: 0x3366ccff });
    writeFileSync(join(loupe.folder, 'shot.png'), await shot.getBuffer('image/png'));
    const { messages } = await loupe.run('Look', calling('read_file', { path: 'shot.png' }));
    const [image] = messages.flatMap(({ imageData }) => imageData ?? []);
    const { width, height } = measureImage(Buffer.from(image.base64, 'base64'))!;
    assert.deepEqual([width, height], [1568, 200]);
  });

  it('answers each of many searches in one step', async () => {
    const inputs = [{ glob: 'app/(shop)/**', context: 1 }, ...Array(20).fill({ files_only: true })];
    const calls = inputs.map((input) => ({
      name: 'search',
      input: { pattern: 'total', ...input },
    }));
    const { messages } = await loupe.run('Search', { calls });
    const [first, ...others] = messages.at(-1)!.results.map(({ text }) => text);
    const page = 'app/(shop)/page.tsx';
    assert.equal(first, `${page}-1-a\n${page}:2:total\n${page}-3-b`);
    assert.deepEqual(others, Array(20).fill(`${page}\napp/shop/page.tsx`));
    await loupe.screenshot('files');
  });

  it('writes nothing to a folder named ~, or once the workspace is gone', async () => {
    loupe.spoilsEditor();
    const write = (path: string) => calling('write_file', { path, content: 'x' });
    const deleted = gate();
    loupe.expect(write('~/x.txt'), { ...write('x.txt'), gate: deleted.opened });
    await loupe.say('Write');
    await eventually(() => assert.equal(loupe.server.requests.length, 2));
    assert.equal(existsSync(join(loupe.folder, '~')), false);
    rmSync(loupe.folder, { recursive: true });
    deleted.open();
    const { messages } = await loupe.answered();
    const [home, gone] = messages.flatMap(({ results }) => results).slice(-2);
    assert.match(home.text, /outside the workspace/);
    assert.match(gone.text, /no longer exists/);
    assert.equal(existsSync(loupe.folder), false);
  });
});
