import { homedir } from 'node:os';
import { within } from '../../common/within';
import { programName } from './interpreter';
import { ProcessTree } from './process-tree';

const MARK = '<loupe-environment>';
const MAX_PRINTED_CHARS = 2_000_000;

/** These describe the editor's process or the login shell, or make a shell read a script. */
const NOT_INHERITED = ['ELECTRON_RUN_AS_NODE', 'BASH_ENV', 'PWD', 'OLDPWD', 'SHLVL', '_'];

/** Nobody is there to scroll, type or confirm. */
export const UNATTENDED = {
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  EDITOR: 'true',
  VISUAL: 'true',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
  PYTHONUNBUFFERED: '1',
  // On Windows, Python writes to a pipe in the ANSI code page.
  PYTHONIOENCODING: 'utf-8',
};

/** `env` with `changes`, in which undefined removes a variable. Windows ignores a name's case. */
export function applyVariables(
  env: NodeJS.ProcessEnv,
  changes: NodeJS.ProcessEnv,
): NodeJS.ProcessEnv {
  const kept = process.platform === 'win32' ? omitVariables(env, Object.keys(changes)) : env;
  const variables = Object.entries({ ...kept, ...changes });
  return Object.fromEntries(variables.filter(([, value]) => value !== undefined));
}

export function withholdVariables(env: NodeJS.ProcessEnv, keys: string[]): NodeJS.ProcessEnv {
  return omitVariables(env, [...NOT_INHERITED, ...keys]);
}

function omitVariables(env: NodeJS.ProcessEnv, names: string[]): NodeJS.ProcessEnv {
  const omitted = names.map((name) => name.toUpperCase());
  const variables = Object.entries(env);
  return Object.fromEntries(variables.filter(([name]) => !omitted.includes(name.toUpperCase())));
}

/** `env` with what the user's profile adds to it, or as it is if the profile fails or hangs. */
export async function readLoginEnvironment(
  program: string,
  env: NodeJS.ProcessEnv,
  timeoutMs: number,
): Promise<NodeJS.ProcessEnv> {
  if (process.platform === 'win32') return env;
  let printed = '';
  const print = `echo '${MARK}'; /usr/bin/env -0; echo '${MARK}'`;
  // Alone among shells, bash skips its rc file at login. A terminal on Linux reads just that one.
  const script =
    programName(program) === 'bash' ? `${print}; exec "$BASH" -i -c "${print}"` : print;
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
  const parts = printed.split(`${MARK}\n`);
  const listing = parts[3] ?? parts[1] ?? '';
  for (const [, name = '', value] of listing.matchAll(/(?<=^|\0)(\w+)=([^\0]*)\0/g)) {
    login[name] = value;
  }
  // Some system profiles reset PATH, which would lose what the editor was started with.
  const inherited = env.PATH?.split(':') ?? [];
  const added = login.PATH?.split(':').filter((folder) => !inherited.includes(folder)) ?? [];
  return { ...login, PATH: [...added, ...inherited].join(':') };
}
