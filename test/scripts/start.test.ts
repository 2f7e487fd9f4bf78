import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { selectLocalModel, usesOwnModel } from '../../scripts/editor/local-profile';
import { readSettings } from '../../scripts/editor/settings';
import { cleanEnvironment, ROOT, scratchFolder } from '../../scripts/programs';

describe('The profile that npm start writes', () => {
  const local = {
    model: 'm',
    baseUrl: 'http://127.0.0.1:1/v1',
    contextWindow: 8192,
    async stop() {},
  };
  const own = { name: 'Mine', provider: 'anthropic', model: 'x' };
  let file: string;
  beforeEach(() => (file = join(scratchFolder('settings'), 'settings.json')));

  it('is replaced at each start and never counts as the model of the user', () => {
    assert.equal(usesOwnModel(file), false);
    selectLocalModel(file, local);
    selectLocalModel(file, { ...local, model: 'n' });
    assert.equal(usesOwnModel(file), false);
    const profiles = readSettings(file)['loupe.profiles'] as { model: string }[];
    assert.deepEqual(
      profiles.map(({ model }) => model),
      ['n'],
    );
  });

  it('keeps the profiles and comments of the user, in a file with a BOM', () => {
    writeFileSync(file, `\ufeff{\r\n// Mine.\r\n"loupe.profiles": [${JSON.stringify(own)}],\r\n}`);
    assert.equal(usesOwnModel(file), true);
    selectLocalModel(file, local);
    assert.deepEqual((readSettings(file)['loupe.profiles'] as unknown[])[0], own);
    assert.match(readFileSync(file, 'utf8'), /\/\/ Mine\./);
  });

  it('leaves a broken settings file as it is, and names it', () => {
    writeFileSync(file, '{"loupe.profiles": [');
    assert.throws(() => selectLocalModel(file, local), /settings\.json is not valid JSON/);
    assert.equal(readFileSync(file, 'utf8'), '{"loupe.profiles": [');
  });
});

describe('Fetching a model', () => {
  const WEIGHTS = 'GGUF and the weights';
  const lfs = { oid: createHash('sha256').update(WEIGHTS).digest('hex') };
  const listing = ['tiny-Q8_0.gguf', 'tiny-Q4_K_M.gguf'].map((path) => ({
    type: 'file',
    path,
    size: WEIGHTS.length,
    lfs,
  }));
  let hub: Server;
  let cache: string;
  let downloads: string[];

  beforeEach(async () => {
    cache = scratchFolder('cache');
    downloads = [];
    hub = createServer(({ url = '' }, response) => {
      if (url.includes('/refused/')) return response.writeHead(403).end();
      if (url.startsWith('/api/')) return response.end(JSON.stringify(listing));
      downloads.push(url);
      return response.end(url.includes('/damaged/') ? WEIGHTS.toUpperCase() : WEIGHTS);
    });
    await once(hub.listen(0, '127.0.0.1'), 'listening');
  });
  afterEach(() => void hub.close());

  const fetchModel = async (model: string) => {
    const script = `require('./scripts/local-model/weights.ts').weightsOf(process.argv[1])`;
    const HF_ENDPOINT = `http://127.0.0.1:${(hub.address() as AddressInfo).port}`;
    const env = { ...cleanEnvironment(cache), LOUPE_CACHE: cache, HF_ENDPOINT };
    const args = ['--require', 'tsx/cjs', '--eval', script, model];
    return (await promisify(execFile)(process.execPath, args, { cwd: ROOT, env })).stdout;
  };

  it('downloads one quantisation, once, and shows its size', async () => {
    assert.match(await fetchModel('acme/tiny'), /100% {2}1 MB of 1 MB/);
    await fetchModel('acme/tiny');
    assert.deepEqual(downloads, ['/acme/tiny/resolve/main/tiny-Q4_K_M.gguf']);
    assert.equal(readFileSync(join(cache, 'models/acme/tiny/Q4_K_M.gguf'), 'utf8'), WEIGHTS);
  });

  it('does not keep a damaged download', async () => {
    await assert.rejects(fetchModel('acme/damaged'), /arrived damaged/);
    assert.equal(existsSync(join(cache, 'models/acme/damaged/Q4_K_M.gguf')), false);
  });

  it('says that the hub refused a model', async () => {
    await assert.rejects(fetchModel('acme/refused'), /refused acme\/refused with status 403/);
  });
});
