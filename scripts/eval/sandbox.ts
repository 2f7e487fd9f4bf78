import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { provide, ROOT } from '../programs';

const NODE = dirname(realpathSync(process.execPath));
const MODULES = join(ROOT, 'node_modules');
const SYSTEM = ['/usr', '/bin', '/lib', '/lib64', '/etc/alternatives', '/etc/ld.so.cache'];
const NOBODY = '65534';

/** Where a task's commands find Node, `tsx` and Python. */
export const TASK_PATH = [NODE, join(MODULES, '.bin'), '/usr/bin', '/bin'].join(':');

/**
 * The start of a command line that runs a program with no network, no privileges and a built
 * environment. It sees the system's programs and `readable`, and can change only `writable`.
 */
export async function sandbox(writable: string[], readable: string[] = []) {
  if (process.platform !== 'linux') throw new Error('The evaluation needs Linux for its sandbox.');
  const bwrap = await provide({
    program: 'bwrap',
    conda: 'bubblewrap',
    otherwise: 'sudo apt-get install bubblewrap',
  });
  const shown = [...SYSTEM, NODE, join(NODE, '../lib'), MODULES, ...readable];
  const env = { PATH: TASK_PATH, HOME: '/tmp', LANG: 'C.UTF-8', PYTHONDONTWRITEBYTECODE: '1' };
  return [
    bwrap,
    ...['--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
    ...['--uid', NOBODY, '--gid', NOBODY, '--clearenv'],
    ...Object.entries(env).flatMap((pair) => ['--setenv', ...pair]),
    ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
    ...shown.flatMap((path) => ['--ro-bind-try', path, path]),
    ...writable.flatMap((path) => ['--bind', path, path]),
  ] as const;
}
