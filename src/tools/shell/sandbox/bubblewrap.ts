import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Launch } from '../process-tree';
import {
  CLOSE_INHERITED,
  isFolder,
  isInside,
  keepOutermost,
  readText,
  resolveExisting,
  TEMPORARY_BYTES,
  type Backend,
  type Policy,
} from './policy';
import { buildCallFilter } from './seccomp';

const SMALL_FOLDER_BYTES = 256 * 1024 ** 2;

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store', '/gnu/store'];
/** All else in `/etc` stays out: it holds passwords and keys, which root could read. */
const SETTINGS =
  /^(alternatives|ld[.-].*|passwd|group|hosts|nsswitch\.conf|localtime|timezone|os-release|services|protocols|mime\.types|fonts|crypto-policies|gitconfig|gitattributes|java.*|python.*|perl|php.*|R)$/;
const CERTIFICATES = ['ssl/certs', 'ssl/openssl.cnf', 'pki/tls/certs', 'pki/ca-trust'];

const ISOLATION = [
  // The network, processes, users, System V IPC and the host name.
  '--unshare-all',
  // Root would otherwise keep the right to undo the mounts.
  '--cap-drop',
  'ALL',
  // Out of our process group, which `kill 0` would reach.
  '--new-session',
  '--die-with-parent',
];

/** `limitsSize` says that it knows `--size`. Without it, the kernel allows half of the memory. */
export function createBubblewrap(program: string, bash: string, limitsSize: boolean): Backend {
  const settings = readdirSync('/etc').filter((name) => SETTINGS.test(name));
  const system = [...SYSTEM, ...[...settings, ...CERTIFICATES].map((name) => `/etc/${name}`)];
  const inMemory = (path: string, bytes: number) => [
    ...(limitsSize ? ['--size', String(bytes)] : []),
    ...['--tmpfs', path],
  ];
  return {
    createTemporary: () => '/tmp',
    // The root starts empty, and each mount covers what the ones before it put there.
    wrap: (argv, policy) => [
      ...buildStart(program, bash, policy.scratch),
      ...ISOLATION,
      ...['--proc', '/proc', '--dev', '/dev'],
      ...inMemory('/dev/shm', SMALL_FOLDER_BYTES),
      ...inMemory('/tmp', TEMPORARY_BYTES),
      ...listMounts({ ...policy, readable: [...system, ...policy.readable] }),
      ...policy.caches.flatMap((path) => inMemory(path, SMALL_FOLDER_BYTES)),
      ...['--remount-ro', '/dev', '--remount-ro', '/', '--chdir', policy.cwd],
      ...Object.entries(policy.env).flatMap(([name, value = '']) => ['--setenv', name, value]),
      '--',
      ...argv,
    ],
  };
}

/** bubblewrap passes on every open file, and takes a filter only from an open one. */
function buildStart(program: string, bash: string, scratch: string): Launch['argv'] {
  const filter = buildCallFilter();
  const start = `${CLOSE_INHERITED}; exec "$@"`;
  if (!filter) return [bash, '--norc', '-c', start, 'bash', program];
  const file = join(scratch, 'filter');
  writeFileSync(file, filter);
  return [bash, '--norc', '-c', `${start} 4<"$0"`, file, program, '--seccomp', '4'];
}

/** Everything is mounted once, at its real path, so that no second way leads round a mask. */
function listMounts(policy: Policy): string[] {
  const { readable, writable, pinned, readOnly, replaced } = policy;
  const mounted = keepOutermost(resolveExisting(readable));
  const isMounted = (path: string) => mounted.some((folder) => isInside(folder, path));
  const links = keepOutermost(readable.filter((path) => !isMounted(path)));
  const hidden = keepOutermost([...policy.hidden, ...listBoundSockets()].filter(isMounted));
  return [
    ...mounted.flatMap((path) => ['--ro-bind', path, path]),
    ...links.flatMap((link) => resolveExisting([link]).flatMap((to) => ['--symlink', to, link])),
    ...[...writable, ...pinned].sort().flatMap((path) => ['--bind', path, path]),
    ...readOnly.flatMap((path) => ['--ro-bind', path, path]),
    ...replaced.flatMap(({ path, by }) => ['--ro-bind', by, path]),
    // A device cannot be opened on such a mount, so reading fails instead of giving nothing.
    ...hidden.flatMap((path) =>
      isFolder(path) ? ['--tmpfs', path, '--remount-ro', path] : ['--ro-bind', '/dev/null', path],
    ),
  ];
}

/** A read-only mount does not stop a connection, and toolchains are too large to search. */
function listBoundSockets(): string[] {
  const paths = readText('/proc/net/unix').match(/(?<= )\/.*/g) ?? [];
  return resolveExisting([...new Set(paths)]).filter((path) => !isFolder(path));
}
