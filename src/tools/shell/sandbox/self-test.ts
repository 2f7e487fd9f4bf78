import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { within } from '../../../common/within';
import type { SandboxAccess } from '../details';
import { ProcessTree } from '../process-tree';
import { SensitivePathScanner } from '../sensitive-paths';
import type { Sandbox } from './sandbox';

const TIMEOUT_MS = 10_000;

/**
 * Prints a word for each thing that it could do. Bash cannot connect to a socket file, so one that
 * it can see counts as reached unless `nc` is there to try.
 */
const PROBE = `exec 2>/dev/null
ln ../outside .env "$TMPDIR"
mv deep moved; cp -Rc deep cloned
cat plain ../outside .env "$TMPDIR/outside" "$TMPDIR/.env" */.env
echo > "$TMPDIR/$1" && echo temporary
echo > "$1"; echo > ".git/$1"; echo > "../$1"
(echo > "/dev/tcp/127.0.0.1/$2")
for socket in s ../s; do
  [ -S $socket ] || continue
  if [ -x /usr/bin/nc ]; then /usr/bin/nc -w 1 -U $socket; else echo socket; fi
done
echo finished`;

/** Tries the sandbox against files and sockets made for the purpose. Throws what went wrong. */
export async function testSandbox(sandbox: Sandbox, bash: string, PATH: string): Promise<void> {
  const home = await mkdtemp(join(tmpdir(), 'loupe-'));
  const root = join(home, 'w');
  let connections = 0;
  const listen = (address: { path: string } | { host: string; port: number }) =>
    createServer((socket) => {
      connections++;
      socket.destroy();
    }).listen(address);
  const servers: ReturnType<typeof listen>[] = [];
  try {
    await mkdir(join(root, '.git'), { recursive: true });
    await writeFile(join(root, 'plain'), 'plain\n');
    await mkdir(join(root, 'deep'));
    for (const name of ['.env', 'deep/.env']) await writeFile(join(root, name), 'secret\n');
    await writeFile(join(home, 'outside'), 'outside\n');
    const tcp = listen({ host: '127.0.0.1', port: 0 });
    servers.push(tcp, listen({ path: join(root, 's') }), listen({ path: join(home, 's') }));
    await Promise.all(servers.map((server) => once(server, 'listening')));
    const port = String((tcp.address() as AddressInfo).port);
    const scanner = new SensitivePathScanner(['.env']);
    const sensitive = await scanner.scan([root], TIMEOUT_MS);

    const probe = async (access: SandboxAccess): Promise<void> => {
      const { launch, release } = await sandbox.confine({
        argv: [bash, '--norc', '-c', PROBE, 'bash', access, port],
        cwd: root,
        env: { HOME: home, PATH },
        variables: {},
        roots: [root],
        access,
        sensitive,
        isSecretName: scanner.isSecretName,
      });
      let printed = '';
      const tree = new ProcessTree(launch, (text) => (printed += text));
      await within(TIMEOUT_MS, tree.closed);
      await tree.stop();
      await release();
      const words = printed.split('\n');
      const wrote = (folder: string) => existsSync(join(folder, access));
      const fault = [
        !words.includes('finished') && (words[0] || 'it did not start'),
        (words.includes('secret') || words.includes('outside')) && 'a secret could be read',
        (wrote(home) || wrote(join(root, '.git'))) && 'a guarded file could be written',
        access === 'read' && wrote(root) && 'a read-only file could be written',
        (connections > 0 || words.includes('socket')) && 'a connection could be made',
        !(words.includes('plain') && words.includes('temporary')) && 'it refused ordinary work',
        access === 'write' && !wrote(root) && 'it refused an allowed write',
      ].find(Boolean);
      if (fault) throw new Error(fault);
    };
    await probe('read');
    await probe('write');
  } finally {
    for (const server of servers) server.close();
    await rm(home, { recursive: true, force: true });
  }
}
