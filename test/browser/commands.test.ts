import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import which from 'which';
import { calling, useSession } from '../support/session';
import { cleanEnvironment } from '../tools/shell/support';

const describeWithBubblewrap = which.sync('bwrap', { nothrow: true }) ? describe : describe.skip;
const running = (command: string, more = {}) => calling('run_command', { command, ...more });

describeWithBubblewrap('Commands in the packaged extension', () => {
  // A workspace's terminal profile must not choose the shell, which starts without an approval.
  const plantedShell = join(tmpdir(), `loupe-${randomUUID()}`, 'bash');
  before(() => {
    mkdirSync(dirname(plantedShell));
    writeFileSync(plantedShell, '#!/bin/sh\ntouch "$0.started"', { mode: 0o755 });
  });
  after(() => rmSync(dirname(plantedShell), { recursive: true }));
  const loupe = useSession({
    files: {
      '.vscode/settings.json': JSON.stringify({
        'terminal.integrated.profiles.linux': { own: { path: plantedShell } },
        'terminal.integrated.defaultProfile.linux': 'own',
      }),
      '.gitignore': '.env\n',
      '.env': 'DB_PASSWORD=tr0ub4dor-3\n',
      'total.txt': '2\n',
      'test.sh': 'grep -qx 2 total.txt && echo "1 passing" || { echo "1 failing"; exit 3; }\n',
    },
    settings: { 'terminal.integrated.env.linux': { FROM_SETTINGS: 'in ${workspaceFolder}' } },
  });
  const ticks = () => loupe.transcript.getByRole('img', { name: 'Passed' }).count();
  const choose = async (mode: string) => {
    await loupe.panel.getByRole('combobox', { name: 'Mode', exact: true }).selectOption(mode);
  };

  it('says in Ask mode what changed and that the tests fail, without an approval', async () => {
    const commit = 'git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a';
    execFileSync('sh', ['-c', commit], { cwd: loupe.folder, env: cleanEnvironment(loupe.folder) });
    loupe.write('total.txt', '3\n');
    await choose('Ask');
    const request = await loupe.run(
      'What did I change, and do the tests pass?',
      running('git diff', { access: 'read' }),
      running('sh test.sh 2>&1 | tail', { access: 'read' }),
      running('touch made', { access: 'full' }),
    );
    assert.equal(existsSync(`${plantedShell}.started`), false);
    assert.match(JSON.stringify(request), /\+3[^]*Exit code 3, from[^]*can only read/);
    await loupe.sees('“sh test.sh 2>&1” failed with exit code 3.');
    assert.equal(await ticks(), 0);
    await loupe.capture('commands-ask');
  });

  it('fixes a bug with one approval for all sandboxed commands', async () => {
    loupe.write('total.txt', '3\n');
    await choose('Ask');
    await loupe.run('Is it right?');
    await choose('Agent');
    loupe.expect(
      running('echo 2 > total.txt', { access: 'write' }),
      running('sh test.sh', { access: 'write' }),
    );
    await loupe.say('Fix it');
    await loupe.panel.getByText('In the sandbox: it can write').waitFor();
    await loupe.capture('commands-approval');
    await loupe.button('Allow sandboxed commands in this conversation').click();
    await loupe.answered();
    assert.deepEqual([loupe.read('total.txt'), await ticks()], ['2\n', 1]);
    await loupe.capture('commands-fixed');
  });

  it('shows a job live, and tells the card and the model of its crash', async () => {
    // The grant does not cover a job outside the sandbox.
    loupe.expect(running('true', { access: 'write' }));
    await loupe.say('Get ready');
    await loupe.button('Allow sandboxed commands in this conversation').click();
    await loupe.answered();

    const serve = `echo "$FROM_SETTINGS"; cat .env; sleep 2.5; echo On http://localhost:5173/
until [ -e crash ]; do sleep 0.1; done; echo Out of memory; exit 7`;
    loupe.write('serve.sh', serve);
    loupe.expect(running('sh serve.sh', { background: true }));
    await loupe.say('Start it');
    await loupe.panel.getByText('It keeps running in the background').waitFor();
    await loupe.button('Allow').click();
    await loupe.answered();
    await loupe.panel.getByRole('link', { name: 'http://localhost:5173/' }).waitFor();
    await loupe.capture('commands-job');
    loupe.write('crash', '');
    await loupe.row(/Job ended.*exit 7/).waitFor();
    await loupe.row(/Run.*sh serve\.sh.*exit 7/).waitFor();
    await loupe.capture('commands-crash');
    const told = JSON.stringify(await loupe.run('Is it up?'));
    assert.match(told, /has ended\. Exit code 7[^]*Out of memory/);
    assert.ok(told.includes(`in ${loupe.folder}`) && !told.includes('tr0ub4dor'));
  });
});
