import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import which from 'which';
import type { CommandQuestion } from '../../../src/tools/shell/details';
import { findSandbox } from '../../../src/tools/shell/sandbox/find-sandbox';
import { seatbelt } from '../../../src/tools/shell/sandbox/seatbelt';
import { useCommands } from './commands';
import { cleanEnvironment, until } from './support';

const describeWithBubblewrap = which.sync('bwrap', { nothrow: true }) ? describe : describe.skip;

function git(cwd: string, script: string): void {
  const names =
    'git() { command git -c user.name=a -c user.email=a@b -c protocol.file.allow=always "$@"; }';
  execFileSync('bash', ['-ec', `${names}; ${script}`], {
    cwd,
    env: cleanEnvironment(cwd),
    stdio: 'pipe',
  });
}

describeWithBubblewrap('the sandbox', () => {
  const setUp = useCommands();

  it('reads without asking, and writes only in a private temporary folder', async () => {
    const { read, seen, folder } = setUp({ a: 'one\n' });
    const fine = await read(
      'cat a; cp a "$(mktemp)"; df -k --output=size /tmp | tail -n 1 | xargs; ls -A',
    );
    assert.deepEqual([fine.text, fine.details.sandbox], ['one\n2097152\na\nExit code 0.', 'read']);
    const refused = await read('echo two > a');
    assert.match(refused.text, /Read-only file system[^]*likely cause.*"access":"write"/);
    assert.doesNotMatch((await read('echo User not found; exit 1')).text, /sandbox/);
    assert.deepEqual([seen.questions, readdirSync(folder)], [[], ['a']]);
  });

  it('shows no secret file at any depth, by any name', async () => {
    const { read, write, path, put } = setUp({
      '.gitignore': 'node_modules\n',
      '.env': 'q1',
      '.env.example': 'shown\n',
      'node_modules/a/b/ID.PEM': 'q2',
      '.ssh/config': 'q3',
      'deploy/.aws/credentials': 'q4',
      'target.txt': 'q5',
    });
    symlinkSync('target.txt', path('.env.local'));
    symlinkSync('.env', path('alias'));
    const command = 'cat .env.example alias .env.local; grep -Rh q .';
    for (const run of [read, write]) assert.match((await run(command)).text, /^shown\n(?![^]*q\d)/);
    await write('mv .env b; ln .env c; mv deploy/.aws deploy/open; mv node_modules moved');
    put('moved/a/later.key', 'q6');
    assert.doesNotMatch((await read(command)).text, /q\d/);
  });

  it('shows nothing of the home folder but toolchains, and only listed variables', async () => {
    const { read, home } = setUp(
      {},
      {
        variables: (at) => ({
          PATH: `${at}/.cargo/bin:${at}/.local/bin:${at}:${cleanEnvironment(at).PATH}`,
          CLOUD_TOKEN: 'q1',
        }),
      },
    );
    for (const name of [
      'notes',
      '.cargo/credentials.toml',
      '.local/share/app/data',
      '.local/bin/.env',
    ]) {
      home.put(name, 'q2');
    }
    home.put('.gitconfig', '[user]\nname = Ada\n[github]\ntoken = q3\n');
    home.put('.local/share/pipx/tool/lib/text', 'found\n');
    home.put('.local/share/pipx/tool/bin/tool', '#!/bin/sh\ncat ~/.local/share/pipx/tool/lib/text');
    chmodSync(home.path('.local/share/pipx/tool/bin/tool'), 0o755);
    symlinkSync('../share/pipx/tool/bin/tool', home.path('.local/bin/tool'));
    home.put('.cargo/bin/other', '');
    const { text } = await read(
      'tool; git config --global -l | grep -v core; grep -Rh q ~; env | grep TOKEN',
    );
    assert.match(text, /^found\nuser\.name=Ada\n/);
    assert.doesNotMatch(text, /q\d/);
  });

  it('reaches no server, socket file or process outside, but its own', async () => {
    const { read, write, path, home, cleanups } = setUp({
      'connect.js': `const net = require('net');
        const own = net.createServer((socket) => socket.end()).listen(0, '127.0.0.1', async () => {
          for (const to of [own.address().port, ...process.argv.slice(2)]) {
            const socket = +to ? net.connect(+to, '127.0.0.1') : net.connect(to);
            await require('events').once(socket, 'connect').then(() => console.log('yes'), () => console.log('no'));
          }
          process.exit();
        });`,
    });
    let connections = 0;
    const addresses = [
      { host: '127.0.0.1', port: 0 },
      { path: path('s') },
      { path: home.path('s') },
    ];
    const servers = addresses.map((address) => createServer(() => connections++).listen(address));
    cleanups.push(() => servers.forEach((server) => server.close()));
    await Promise.all(servers.map((server) => once(server, 'listening')));
    const { port } = servers[0].address() as AddressInfo;
    for (const run of [read, write]) {
      const { text } = await run(`node connect.js ${port} s ~/s && test ! -e /proc/${process.pid}`);
      assert.equal(text, 'yes\nno\nno\nno\nExit code 0.');
    }
    assert.equal(connections, 0);
  });

  it('cannot make a kind of socket that its own network does not confine', async () => {
    const { read } = setUp();
    const [unix, ip, vsock] = [1, 2, 40];
    const make = 'print socket(S, $_, 1, 0) ? "made\\n" : "$!\\n" for @ARGV';
    const { text } = await read(`perl -e '${make}' ${unix} ${ip} ${vsock}`);
    assert.equal(text, 'made\nmade\nPermission denied\nExit code 0.');
  });

  it('gets no file that the editor inherited open', async () => {
    const { folder, home } = setUp();
    const env = cleanEnvironment(home.folder);
    const found = await findSandbox(env, [folder]);
    assert.ok('sandbox' in found);
    const { launch, release } = await found.sandbox.confine({
      ...{ argv: ['bash', '-c', 'cat <&3; cat <&20; echo done'], cwd: folder, env, variables: {} },
      ...{ access: 'read', roots: [folder], sensitive: { found: [], complete: true } },
      isSecretName: () => false,
    });
    home.put('notes', 'private\n');
    const inherit = 'exec "$@" 3<~/notes 20<~/notes 2>/dev/null';
    const printed = execFileSync('bash', ['--norc', '-c', inherit, 'bash', ...launch.argv], {
      env,
    });
    await release();
    assert.equal(printed.toString(), 'done\n');
  });

  it('runs a shell that is not on PATH', async () => {
    const installed = setUp();
    copyFileSync(which.sync('bash'), installed.path('bash'));
    const { read } = setUp({}, { program: installed.path('bash') });
    const { text, details } = await read('echo "$BASH"');
    assert.deepEqual([text, details.sandbox], [`${installed.path('bash')}\nExit code 0.`, 'read']);
  });

  it('writes in the workspace, but not in .git or protected configuration', async () => {
    const guarded = ['.git/config', '.vscode/tasks.json', 'pkg/AGENTS.md', 'rules.md'];
    const { write, path, home } = setUp(Object.fromEntries(guarded.map((name) => [name, 'old'])));
    symlinkSync('rules.md', path('CLAUDE.md'));
    assert.equal((await write('echo new > a && sed -i s/new/b/ a && mkdir c')).status, 'ok');
    const { text } = await write(`echo new | tee ~/a ${guarded.join(' ')}; mv .git g`);
    assert.match(text, /likely cause.*"access":"full"/);
    for (const name of guarded) assert.equal(readFileSync(path(name), 'utf8'), 'old');
    assert.deepEqual([readFileSync(path('a'), 'utf8'), existsSync(home.path('a'))], ['b\n', false]);
  });

  it('moves out protected configuration that a command makes', async () => {
    const { write, path } = setUp({ 'pkg/AGENTS.md': 'old' });
    const { status, details } = await write(
      'mv pkg kept && mkdir pkg .vscode && echo new | tee pkg/AGENTS.md .vscode/tasks.json',
    );
    const [, names, folder] = /so (.*) was moved to (.*)\.$/.exec(details.notes![0])!;
    assert.deepEqual([status, names], ['error', '.vscode, pkg/AGENTS.md']);
    const left = ['.vscode', 'pkg/AGENTS.md', 'kept/AGENTS.md'].map((name) =>
      existsSync(path(name)),
    );
    assert.deepEqual(left, [false, false, true]);
    assert.equal(readFileSync(folder + path('.vscode/tasks.json'), 'utf8'), 'new\n');
    rmSync(folder, { recursive: true });
  });

  it('asks once for commands that write, and still obeys deny rules and warnings', async () => {
    const { read, write, run, seen, answers, rules, folder } = setUp();
    rules.allow.push('mkdir');
    await write('mkdir a');
    answers.push({ allow: true, always: true });
    await write('touch b');
    await write('echo $(date) > c');
    const card = { kind: 'command', command: 'touch b', folder, sandbox: 'write' };
    assert.deepEqual(seen.questions.splice(0), [
      { ...card, reasons: [], rules: [], offersSandbox: true },
    ]);
    assert.deepEqual(rules.allow, ['mkdir']);
    rules.deny.push('git log');
    assert.equal((await read('env git log')).status, 'denied');
    await write('rm -r a');
    await run({ command: 'touch d' });
    const [warned, outside] = seen.questions as CommandQuestion[];
    assert.match(warned.warning!, /deletes folders/);
    assert.deepEqual([warned.offersSandbox, outside.sandbox], [undefined, undefined]);
  });

  it('lets only reading calls pass as read-only, and never asks them to save', async () => {
    const { run, prepare, state, editor, path, seen } = setUp({ a: 'old' });
    state.readOnly = true;
    editor.buffers.set(path('a'), 'new');
    const { details } = await run({ command: 'cat a' });
    assert.deepEqual([details.sandbox, details.unsaved, seen.questions], ['read', ['a'], []]);
    const passes = (access: string) => prepare({ command: 'true', access }).readOnly;
    assert.deepEqual(['read', 'write', 'full'].map(passes), [true, false, false]);
    state.sandbox = 'off';
    assert.equal(passes('read'), false);
  });

  it('ends all its processes on Stop, and when the command ends', async () => {
    const { run, read, seen, shell } = setUp();
    const name = `left-${process.pid}`;
    const isLeft = () =>
      execFileSync('ps', ['-Aww', '-oargs='], { encoding: 'utf8' }).includes(name);
    await read(`setsid bash -c 'exec -a ${name} sleep 600' & echo started`);
    assert.deepEqual(shell.jobs(), []);
    const stop = new AbortController();
    const command = `trap '' TERM; echo waiting; exec -a ${name} sleep 600`;
    const result = run({ command, access: 'read' }, stop);
    await until(() => seen.live.includes('waiting'));
    stop.abort();
    assert.equal((await result).status, 'stopped');
    await until(() => !isLeft());
  });

  for (const root of ['main', 'tree', 'main/module', 'main/package']) {
    it(`gives Git's true status in ${root}, with a tracked secret`, async () => {
      const tracked = [
        'main/a',
        'main/.env',
        'main/package/a',
        'main/package/.env',
        'lib/a',
        'lib/.env',
      ];
      const files = Object.fromEntries(tracked.map((name) => [name, 'old\n']));
      const { read, write, folder, path } = setUp(files, { roots: [root] });
      git(
        folder,
        `cd lib; git init; git add .; git commit -m lib
        cd ../main; git init; git submodule add ../lib module; git add .; git commit -m main
        git worktree add ../tree; git update-index --index-version ${root === 'main' ? 2 : 4}`,
      );
      // The same size and time as in the index, as when a file is saved in the second it was added.
      git(
        path(root),
        `git config core.trustctime false; touch -t 202001010000 a; git add a
        echo new > a; touch -t 202001010000 a "$(git rev-parse --git-path index)"`,
      );
      const { text } = await read(
        'git status -s && git diff | tail -n 2 && git log --oneline | wc -l',
      );
      assert.equal(text, ' M a\n-old\n+new\n1\nExit code 0.');
      assert.equal((await write('git add a')).status, 'error');
    });
  }

  it('runs npm test', async () => {
    const { read } = setUp({
      'package.json': '{"scripts":{"test":"touch app/node_modules/.vite-temp/a && node --test"}}',
      'app/node_modules/.vite-temp/old': '',
      'a.test.js': "require('node:test')('adds', () => {})",
    });
    const { status, text } = await read('npm test');
    assert.equal(status, 'ok', text);
    assert.match(text, /pass 1/);
    const refused = await read(
      `node -e 'fs.promises.mkdir(path.resolve("a"), { recursive: true })'`,
    );
    assert.match(refused.text, /likely cause.*"access":"write"/);
  });

  for (const [fault, script, advice] of [
    [
      'cannot start',
      'echo "bwrap: no namespaces" >&2; [ "$1" = --help ]',
      /no namespaces.*AppArmor/,
    ],
    [
      'confines nothing',
      '[ "$1" = --help ] && exit; while [ "$1" != -- ]; do shift; done; shift; TMPDIR=. exec "$@"',
      /self-test failed: a secret could be read/,
    ],
  ] as const) {
    it(`is not trusted if it ${fault}, so commands ask`, async () => {
      const variables = (at: string) => ({ PATH: `${at}/bin:${cleanEnvironment(at).PATH}` });
      const { read, home, seen, shell } = setUp({}, { variables });
      home.put('bin/bwrap', `#!/bin/sh\n${script}`);
      chmodSync(home.path('bin/bwrap'), 0o755);
      await read('true');
      assert.equal((await read('true')).details.sandbox, undefined);
      assert.deepEqual(
        [shell.hasSandbox, seen.questions.length, seen.advice.length],
        [false, 2, 1],
      );
      assert.match(seen.advice[0], advice);
    });
  }

  it('is not used for a workspace that holds the home folder', async () => {
    const { shell } = setUp({}, { roots: ['..'] });
    await shell.prepare('read');
    assert.equal(shell.hasSandbox, false);
  });
});

describe("Seatbelt's profile", () => {
  it('denies by default, takes paths as parameters and has no rule without a filter', () => {
    const odd = '/w/") (allow default) ("';
    const none = { readable: [], writable: [], readOnly: [], pinned: [], replaced: [], caches: [] };
    const argv = seatbelt.wrap(['true'], {
      ...none,
      hidden: [odd],
      scratch: '/s',
      cwd: '/w',
      env: {},
    });
    const profile = argv[argv.indexOf('-p') + 1];
    const name = argv.find((word) => word.endsWith(`=${odd}`))?.split('=')[0];
    assert.match(profile, /^\(version 1\)\n\(deny default\)/);
    assert.match(profile.split('\n').at(-1)!, new RegExp(`^\\(deny file-read-data .*"${name}"`));
    assert.doesNotMatch(profile, /allow default|(write\*|read\*|unlink|link) *\)/);
  });

  it('keeps a guarded path from leaving its rule with a renamed folder', () => {
    const argv = seatbelt.wrap(['true'], {
      ...{ readable: [], pinned: [], replaced: [], caches: [], scratch: '/s', cwd: '/w', env: {} },
      writable: ['/w'],
      hidden: ['/w/a/b/.env', '/tools/bin/.env'],
      readOnly: ['/w/c/.git'],
    });
    const rule = /^\(deny file-write-unlink .*/m.exec(argv[argv.indexOf('-p') + 1])![0];
    const paths = rule.match(/P\d+/g)!.map((name) => argv.find((a) => a.startsWith(`${name}=`)));
    const pinned = paths.map((path) => path?.split('=')[1]).sort();
    assert.deepEqual(pinned, ['/w', '/w/a', '/w/a/b', '/w/c']);
  });
});
