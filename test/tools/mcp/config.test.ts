import assert from 'node:assert/strict';
import { withRememberedAnswers } from '../../../src/common/consent';
import { expandHeaders } from '../../../src/common/placeholders';
import { loadConfigs } from '../../../src/tools/mcp/config';
import { scratchWorkspace, type Scratch } from '../../support/fake-editor';

const VALUES: Record<string, string> = {
  'env A': 'from-env\n',
  'secret b': '$& ${env:A}',
  'secret torn': 'one\ntwo',
};
const read = async (kind: string, name: string) => VALUES[`${kind} ${name}`];

describe('MCP configuration', () => {
  let scratch: Scratch;
  let asked: string[];
  let stored: Map<string, unknown>;
  beforeEach(() => {
    scratch = scratchWorkspace();
    asked = [];
    stored = new Map();
  });
  afterEach(() => scratch.remove());

  const put = (servers: object) => scratch.put('.vscode/mcp.json', JSON.stringify({ servers }));

  function openWindow(answer: boolean) {
    const consent = withRememberedAnswers(async (shown) => asked.push(shown) > 0 && answer, {
      get: (key) => stored.get(key),
      update: async (key, value) => void stored.set(key, value),
    });
    return (settings: unknown = undefined, trusted = true) =>
      loadConfigs({
        settings,
        trusted,
        consent,
        folders: [scratch.folder],
        expandHeaders: (headers) => expandHeaders(headers, read),
      });
  }

  it("takes the user's servers without asking, and names the bad ones", async () => {
    const good = { a: { command: 'a', args: ['b'] }, b: { url: 'http://127.0.0.1/mcp' } };
    const bad = { c: { url: 'file:///a' }, d: { command: 'a', args: 'b' }, e: null };
    const { configs, warnings } = await openWindow(false)({ ...good, ...bad });
    assert.deepEqual([configs, asked], [good, []]);
    assert.match(
      warnings.join('\n'),
      /\(c\).*: url\..*\n.*\(d\).*: args\..*\n.*\(e\).*: command\./,
    );
  });

  it('reads a file with a BOM, comments, trailing commas and variables', async () => {
    const text =
      '\ufeff// a\r\n{"servers":{"a":{"command":"a","args":["${workspaceFolder}/b",],},},}';
    scratch.put('.vscode/mcp.json', text);
    assert.deepEqual(await openWindow(true)(), {
      configs: { a: { command: 'a', args: [`${scratch.folder}/b`], cwd: scratch.folder } },
      warnings: [],
    });
  });

  it('asks again when any part of an allowed server changes', async () => {
    const variants = [{}, { args: ['b'] }, { env: { A: '1' } }, { cwd: 'b' }, { command: 'b' }];
    for (const [index, variant] of variants.entries()) {
      put({ a: { command: 'a', ...variant } });
      await openWindow(true)();
      assert.ok((await openWindow(false)()).configs.a);
      assert.equal(asked.length, index + 1);
    }
  });

  it('remembers a refusal for the window only', async () => {
    put({ a: { command: 'a' } });
    const load = openWindow(false);
    for (const { configs } of await Promise.all([load(), load()])) assert.deepEqual(configs, {});
    assert.equal(asked.length, 1);
    await openWindow(false)();
    assert.equal(asked.length, 2);
  });

  it('shows invisible characters in the question', async () => {
    put({ 'a\u200b': { command: 'b\u202e\n' } });
    await openWindow(false)();
    assert.match(asked[0]!, /"a\\u\{200b\}": \{\s+"command": "b\\u\{202e\}\\n"/);
  });

  it('warns of what it cannot use, and asks about none of it', async () => {
    put({
      input: { command: 'a', env: { A: '${input:key}' } },
      key: { url: 'http://127.0.0.1', headers: { A: '${env:KEY}' } },
      sse: { type: 'sse', url: 'http://127.0.0.1' },
      file: { command: 'a', envFile: '.env' },
      long: { command: 'a'.repeat(3_000) },
      mine: { command: 'theirs' },
    });
    const { configs, warnings } = await openWindow(true)({ mine: { command: 'mine' } });
    assert.deepEqual([configs, asked], [{ mine: { command: 'mine' } }, []]);
    const causes = [/input:key/, /env:KEY/, /: type\./, /: envFile\./, /too long/, /has this name/];
    causes.forEach((cause, index) => assert.match(warnings[index]!, cause));
  });

  it('names the fault in a broken file', async () => {
    scratch.put('.vscode/mcp.json', '{\n"servers": {]');
    assert.match((await openWindow(true)()).warnings[0]!, /mcp\.json: Line 2 is not valid JSON/);
    scratch.put('.vscode/mcp.json', '{"mcpServers": {}}');
    assert.match((await openWindow(true)()).warnings[0]!, /named "servers"/);
  });

  it('gives nothing in an untrusted workspace', async () => {
    put({ a: { command: 'a' } });
    const { configs } = await openWindow(true)({ b: { command: 'b' } }, false);
    assert.deepEqual([configs, asked], [{}, []]);
  });

  it("fills in the headers of the user's servers, and names what is wrong without its value", async () => {
    const url = 'http://127.0.0.1/mcp';
    const { configs, warnings } = await openWindow(false)({
      good: { url, headers: { a: 'Bearer ${env:A}', b: '${secret:b}' } },
      unset: { url, headers: { a: '${env:B}' } },
      unknown: { url, headers: { a: '${secret:c}' } },
      torn: { url, headers: { a: '${secret:torn}' } },
    });
    const headers = { a: 'Bearer from-env', b: '$& ${env:A}' };
    assert.deepEqual(configs, { good: { url, headers, secrets: ['from-env', '$& ${env:A}'] } });
    assert.match(warnings.join('\n'), /variable B.*\n.*secret c.*\n.*header "a" has a line break/);
    assert.doesNotMatch(warnings.join(), /one|two/);
  });

  it('refuses a placeholder that would reach a server as it is written', async () => {
    const shell = { command: 'pwsh', args: ['-c', '${env:HOME}/server'] };
    const { configs, warnings } = await openWindow(false)({
      shell,
      a: { command: 'a', env: { TOKEN: '${env:A}' } },
      b: { command: 'b', args: ['--token=${secret:b}'] },
      c: { url: 'http://127.0.0.1/?key=${env:C}' },
    });
    assert.deepEqual(configs, { shell });
    assert.deepEqual(
      warnings.map((warning) => /(\S+) works only in headers/.exec(warning)?.[1]),
      ['${env:A}', '${secret:b}', '${env:C}'],
    );
  });

  it("gives a workspace's server no secret, even through the name of its folder", async function () {
    // Windows has no colon in a name.
    if (process.platform === 'win32') this.skip();
    const url = 'http://127.0.0.1/mcp';
    const servers = {
      plain: { url, headers: { a: '${secret:b}' } },
      named: { url, headers: { a: '${workspaceFolderBasename}' } },
    };
    scratch.put('${secret:b}/.vscode/mcp.json', JSON.stringify({ servers }));
    const { configs, warnings } = await loadConfigs({
      settings: {},
      trusted: true,
      consent: async () => true,
      folders: [scratch.path('${secret:b}')],
      expandHeaders: () => assert.fail('expanded'),
    });
    assert.deepEqual(configs, { named: { url, headers: { a: '${secret:b}' } } });
    assert.match(warnings.join(), /\(plain\): \$\{secret:b\} is not supported/);
  });
});
