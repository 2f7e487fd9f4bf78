import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { launch, provide, run, type Running } from '../programs';

export interface CodeServerOptions {
  /** Holds the editor's `data` and `extensions` folders. */
  profile: string;
  env: NodeJS.ProcessEnv;
  /** `.vsix` files to install first. */
  install?: string[];
  /** Without one, anyone on this machine can connect. */
  password?: string;
  port?: number;
  args?: string[];
}

/** Its command line. It is installed if it is missing. */
export async function findCodeServer(): Promise<[string, ...string[]]> {
  const program = await provide({
    program: 'code-server',
    conda: 'code-server=4.114.0',
    otherwise: 'curl -fsSL https://code-server.dev/install.sh | sh',
  });
  // conda-forge's launcher splits arguments at spaces and takes whichever Node is on PATH.
  const entry = join(dirname(program), '../share/code-server/out/node/entry.js');
  return existsSync(entry) ? [join(dirname(program), 'node'), entry] : [program];
}

export async function startCodeServer(
  options: CodeServerOptions,
): Promise<Running & { url: string }> {
  const { profile, password, install = [], port = 0, args = [] } = options;
  const [program, ...entry] = await findCodeServer();
  // Inherited, these would override the arguments or hand them to an editor that is already open.
  const unset = {
    PORT: undefined,
    CODE_SERVER_HOST: undefined,
    HASHED_PASSWORD: undefined,
    VSCODE_IPC_HOOK_CLI: undefined,
  };
  const env = { ...options.env, ...unset, EXTENSIONS_GALLERY: '{}' };
  const common = [
    ...entry,
    `--config=${join(profile, 'code-server.yaml')}`,
    `--user-data-dir=${join(profile, 'data')}`,
    `--extensions-dir=${join(profile, 'extensions')}`,
  ];
  if (install.length > 0) {
    const installs = install.map((vsix) => `--install-extension=${vsix}`);
    await run(program, [...common, ...installs, '--force'], { env });
  }
  const server = launch(
    program,
    [
      ...common,
      `--auth=${password ? 'password' : 'none'}`,
      `--bind-addr=127.0.0.1:${port}`,
      '--disable-telemetry',
      '--disable-update-check',
      '--disable-proxy',
      ...args,
    ],
    { env: { ...env, PASSWORD: password } },
  );
  const url = await server.until(
    () => /listening on (http:\/\/[\d.:]+)\//.exec(server.output())?.[1],
  );
  return { ...server, url };
}
