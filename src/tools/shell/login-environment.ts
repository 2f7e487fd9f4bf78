import { homedir } from 'node:os';
import { within } from '../../common/within';
import { ProcessTree } from './process-tree';

const MARK = '<loupe-environment>';
const MAX_PRINTED_CHARS = 2_000_000;

/** `env` with what the user's profile adds to it, or as it is if the profile fails or hangs. */
export async function loginEnvironment(
  program: string,
  env: NodeJS.ProcessEnv,
  timeoutMs: number,
): Promise<NodeJS.ProcessEnv> {
  if (process.platform === 'win32') return env;
  let printed = '';
  const script = `echo '${MARK}'; /usr/bin/env -0; echo '${MARK}'`;
  const tree = new ProcessTree(
    { argv: [program, '-l', '-i', '-c', script], cwd: env.HOME ?? homedir(), env },
    (text) => (printed = (printed + text).slice(-MAX_PRINTED_CHARS)),
  );
  await within(
    timeoutMs,
    tree.exited.then(() => within(1_000, tree.closed)),
  );
  await tree.stop();

  const login = { ...env };
  const listing = printed.split(`${MARK}\n`)[1] ?? '';
  for (const [, name = '', value] of listing.matchAll(/(?<=^|\0)(\w+)=([^\0]*)\0/g)) {
    login[name] = value;
  }
  // Some system profiles reset PATH, which would lose what the editor was started with.
  const inherited = env.PATH?.split(':') ?? [];
  const added = login.PATH?.split(':').filter((folder) => !inherited.includes(folder)) ?? [];
  return { ...login, PATH: [...added, ...inherited].join(':') };
}
