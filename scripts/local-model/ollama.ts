import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import {
  cleanEnvironment,
  freePort,
  launch,
  provide,
  scratchFolder,
  CACHE,
  type Tool,
} from '../programs';

export const OLLAMA: Tool = {
  program: 'ollama',
  conda: 'ollama=*=cpu*',
  otherwise:
    { darwin: 'brew install ollama', win32: 'winget install Ollama.Ollama' }[
      process.platform as string
    ] ?? 'curl -fsSL https://ollama.com/install.sh | sh',
};

export interface Ollama {
  origin: string;
  /** Imports `files` (their paths by name), and returns the path of the weights in Ollama's store. */
  create(model: string, files: Record<string, string>, options: object): Promise<string>;
  stop(): Promise<void>;
}

/** A server with an empty store of its own, so that the user's Ollama is left as it is. */
export async function serveOllama(
  settings: NodeJS.ProcessEnv = {},
  port?: number,
): Promise<Ollama> {
  const program = await provide(OLLAMA);
  const home = scratchFolder('ollama', CACHE);
  const origin = `http://127.0.0.1:${port ?? (await freePort())}`;
  const env = { ...cleanEnvironment(home), ...settings, OLLAMA_HOST: origin, OLLAMA_NO_CLOUD: '1' };
  const server = launch(program, ['serve'], { env });
  await server.until(() => fetch(origin).catch(() => undefined));

  const post = async (path: string, body: RequestInit['body']) => {
    // Without `redirect`, fetch keeps a copy of the body, which is gigabytes here.
    const response = await fetch(`${origin}/api/${path}`, {
      method: 'POST',
      body,
      duplex: 'half',
      redirect: 'error',
    });
    const text = await response.text();
    if (!response.ok || /^{"error"/m.test(text))
      throw new Error(`Ollama failed: ${text.trim().split('\n').at(-1)}`);
    return text;
  };
  const upload = async ([name, path]: [string, string]) => {
    const hash = createHash('sha256');
    await pipeline(createReadStream(path), hash);
    const digest = `sha256:${hash.digest('hex')}`;
    await post(`blobs/${digest}`, createReadStream(path));
    return [name, digest];
  };
  const create: Ollama['create'] = async (model, paths, options) => {
    const files = Object.fromEntries(await Promise.all(Object.entries(paths).map(upload)));
    await post('create', JSON.stringify({ model, files, ...options }));
    const { modelfile } = JSON.parse(await post('show', JSON.stringify({ model })));
    return /^FROM (.+)$/m.exec(modelfile)![1]!;
  };
  return { origin, create, stop: server.stop };
}
