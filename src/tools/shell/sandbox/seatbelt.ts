import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import {
  CLOSE_INHERITED,
  isInside,
  listFoldersAbove,
  resolveExisting,
  TEMPORARY_BYTES,
  type Backend,
  type Policy,
} from './policy';

/** Not `/System` itself, below which `Volumes/Data` holds every user's files. */
const SYSTEM = [
  ...['/usr/bin', '/usr/sbin', '/usr/lib', '/usr/libexec', '/usr/share', '/bin', '/sbin'],
  ...['/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot/Cryptexes'],
  ...['/Library/Apple', '/Library/Developer', '/Library/Frameworks', '/Library/Java'],
  ...['/Applications/Xcode.app', '/Library/Preferences/com.apple.dt.Xcode.plist', '/nix/store'],
  ...['/var/db/timezone', '/var/db/dyld', '/var/select', '/etc/ssl/cert.pem'],
  ...['/etc/ssl/openssl.cnf', '/etc/passwd', '/etc/group', '/etc/hosts', '/etc/gitconfig'],
];

/**
 * What any program needs. The default does not cover links, which would give a guarded file a
 * second name, XPC services, or `F_MAKECOMPRESSED` and `F_TRANSFEREXTENTS`, which change a file that
 * is open for reading. `kern.proc*` is left out: it gives other processes' environments.
 */
const BASE = `(version 1)
(deny default)
(deny process-info* file-link file-clone)
(deny system-fcntl (fcntl-command 80 110))
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name-prefix "kern.os") (sysctl-name-prefix "kern.max") (sysctl-name-prefix "vm.")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.version" "kern.usrstack64" "kern.ngroups"
    "kern.boottime" "kern.secure_kernel" "sysctl.proc_translated"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(deny mach-lookup (xpc-service-name-prefix ""))
(allow ipc-posix-sem)
(allow system-socket (socket-domain AF_UNIX))
(allow file-read-metadata file-test-existence)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))`;

/** Seatbelt cannot limit a folder, so each file is limited. Bash counts in blocks of 1,024 bytes. */
const LIMIT_FILES = `ulimit -f ${TEMPORARY_BYTES / 1024}; exec "$@"`;

export const seatbelt: Backend = {
  createTemporary(scratch) {
    mkdirSync(join(scratch, 'tmp'));
    return join(scratch, 'tmp');
  },
  wrap: (argv, policy) => [
    '/usr/bin/sandbox-exec',
    ...buildProfile(policy),
    '/usr/bin/env',
    ...Object.entries(policy.env).map(([name, value = '']) => `${name}=${value}`),
    ...['/bin/bash', '--norc', '-c', `${CLOSE_INHERITED}; ${LIMIT_FILES}`, 'bash'],
    ...argv,
  ],
};

/**
 * The last rule that matches decides, but one that names an operation beats one with `*`. Paths are
 * parameters, so no name is read as a rule.
 */
function buildProfile({ readable, writable, readOnly, hidden, scratch }: Policy): string[] {
  // Unlike a mount, a rule stays behind when a folder above its path is renamed.
  const pinned = [...new Set([...hidden, ...readOnly].flatMap(listFoldersAbove))].filter((folder) =>
    writable.some((root) => isInside(root, folder)),
  );
  const parameters: string[] = [];
  const refer = (path: string) => `(param "P${parameters.push(path) - 1}")`;
  // A rule without a filter would match everything.
  const rule = (action: string, paths: string[], filter = 'subpath') =>
    paths.length > 0 ? `(${action} ${paths.map((p) => `(${filter} ${refer(p)})`).join(' ')})` : '';
  const temporary = join(scratch, 'tmp');
  const own = `(subpath ${refer(temporary)})`;
  const profile = [
    BASE,
    rule(
      'allow file-read* file-map-executable file-clone',
      resolveExisting([...SYSTEM, ...readable]),
    ),
    rule('allow file-write* file-link', [...writable, temporary]),
    `(allow network-bind network-inbound (local unix-socket ${own}))`,
    `(allow network-outbound (remote unix-socket ${own}))`,
    rule('deny file-write* file-link', readOnly),
    rule('deny file-write-unlink', [...new Set([...writable, ...pinned])], 'literal'),
    // A folder's clone would hold its secret files under other paths.
    '(deny file-clone (vnode-type DIRECTORY))',
    // Size and time stay readable, so Git does not take a tracked secret for changed.
    rule('deny file-read-data file-read-xattr file-write* file-link file-clone', hidden),
  ];
  return [
    ...parameters.flatMap((path, index) => ['-D', `P${index}=${path}`]),
    ...['-p', profile.filter(Boolean).join('\n')],
  ];
}
