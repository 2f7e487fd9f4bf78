import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { ROOT } from '../../scripts/programs';
import { reading, startApp } from '../support/app';
import { until } from '../tools/shell/support';

const EVERYTHING = {
  command: process.execPath,
  args: [join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js'), 'stdio'],
};

describe('A project', () => {
  let rig, p;
  beforeEach(async () => {
    rig = await startApp();
    p = rig.open({ 'README.md': '# Shop\n' });
  });
  afterEach(async () => {
    await rig.close();
    assert.deepEqual(rig.server.refused, []);
  });

  it('remembers a note that the user can edit, and recalls past conversations', async () => {
    await p.say(p.start(), 'Which tea is cheapest?');
    await p.say(p.start(), 'Note this', ['remember', { note: 'The shop shuts on Monday' }]);
    const { file } = p.project.notes;
    writeFileSync(file, readFileSync(file, 'utf8').replace('Monday', 'Monday and Friday'));
    const recall = ['recall', { query: 'cheapest' }];
    const { system, messages } = await p.say(p.start(), 'Think back', recall);
    assert.match(messages.at(-1).results[0].text, /Which tea is cheapest\?/);
    assert.match(system, /shuts on Monday and Friday/);
  });

  it("starts a workspace's MCP server only with consent to that configuration", async () => {
    const asked: string[] = [];
    rig.host.consent = async (_question, detail) => asked.push(detail) === 1;
    const configure = (env) =>
      p.put('.vscode/mcp.json', JSON.stringify({ servers: { own: { ...EVERYTHING, env } } }));
    const conversation = p.start();
    const isOffered = async () => (await p.say(conversation, 'Hi')).tools.includes('mcp_own_echo');
    configure({});
    // A run waits only so long for a server.
    await until(isOffered);
    configure({ MODE: 'other' });
    assert.equal(await isOffered(), false);
    assert.deepEqual(
      asked.map((detail) => detail.includes('server-everything')),
      [true, true],
    );
  });

  it('sends traces without content to the endpoint that is set', async () => {
    // Protobuf holds its strings as they are.
    let traces = '';
    const receiver = createServer((request, response) =>
      request.on('data', (bytes) => (traces += bytes)).on('end', () => response.end()),
    );
    await once(receiver.listen(0, '127.0.0.1'), 'listening');
    try {
      rig.host.user['otel.endpoint'] = `http://127.0.0.1:${receiver.address().port}`;
      await p.say(p.start(), 'A private question.', reading('README.md'));
      await until(() => traces.includes('invoke_agent'));
      assert.match(traces, /execute_tool read_file/);
      assert.doesNotMatch(traces, /A private question/);
    } finally {
      receiver.close().closeAllConnections();
    }
  });
});
