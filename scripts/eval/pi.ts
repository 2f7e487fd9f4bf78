import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import { CACHE, run, scratchFolder } from '../programs';
import { jsonLines, TASK_MS, type Agent, type Terms } from './agent';
import { layOut } from './judge';
import { sandbox } from './sandbox';

const PACKAGE = '@mariozechner/pi-coding-agent';
const VERSION = '0.73.1';
const INSTALLED = join(CACHE, 'peers', 'pi-coding-agent');
const CLI = join(INSTALLED, 'node_modules', PACKAGE, 'dist/cli.js');
const INSIDE = join(__dirname, 'pi-inside.mjs');
const OUTCOMES: Record<string, string> = {
  stop: 'done',
  toolUse: 'max_steps',
  length: 'truncated',
};

interface PiMessage {
  role: string;
  content: { text?: string }[];
  usage: { input: number; cacheRead: number; output: number };
  stopReason: string;
  errorMessage?: string;
}

/** pi runs any command unasked, so all of it is in the sandbox, and it is never given a key. */
export async function startPi({ folder, profile, maxSteps }: Terms): Promise<Agent> {
  const { provider, baseUrl = '', model, contextWindow, maxOutputTokens } = profile;
  const port = /^http:\/\/127\.0\.0\.1:(\d+)\//.exec(baseUrl)?.[1];
  if (provider !== 'openai-compatible' || !port) {
    throw new Error(
      'pi runs only with an openai-compatible server on 127.0.0.1. Use --agent loupe.',
    );
  }
  if (!existsSync(CLI)) {
    await run('npm', [
      'install',
      '--ignore-scripts',
      '--prefix',
      INSTALLED,
      `${PACKAGE}@${VERSION}`,
    ]);
  }
  const socket = join(scratchFolder('relay'), 'model');
  const relay = createServer((client) =>
    pipeline(client, connect(Number(port), '127.0.0.1'), client, () => {}),
  ).listen(socket);

  const home = scratchFolder('pi');
  const local = {
    baseUrl,
    api: 'openai-completions',
    apiKey: 'none',
    compat: { maxTokensField: 'max_tokens' },
    models: [{ id: model, contextWindow, maxTokens: maxOutputTokens }],
  };
  const config = {
    'models.json': JSON.stringify({ providers: { local } }),
    // Its default reserve is larger than a small model's whole window.
    'settings.json': JSON.stringify({ compaction: { enabled: false } }),
  };
  const [program, ...inSandbox] = [
    ...(await sandbox([home], [INSTALLED, INSIDE, socket])),
    // The folder's path is in pi's prompt, so it is short and always the same.
    ...['--bind', folder, '/project', '--chdir', '/project'],
    ...['env', `PI_CODING_AGENT_DIR=${home}`, 'PI_OFFLINE=1', 'PI_TELEMETRY=0'],
    ...['node', INSIDE, socket, port, String(maxSteps)],
    ...[CLI, '--provider', 'local', '--model', model, '--mode', 'json', '--no-session', '-p'],
  ];
  return {
    async attempt(prompt) {
      layOut(home, config);
      const options = { env: {}, timeout: TASK_MS };
      const { stdout, stderr, killed } = await promisify(execFile)(
        program,
        [...inSandbox, prompt],
        options,
      )
        // Running out of time is an outcome.
        .catch((error) => (error.killed ? error : Promise.reject(error)));
      const transcript = jsonLines<PiMessage>(stdout);
      const replies = transcript.filter(({ role }) => role === 'assistant');
      const last = replies.at(-1);
      if (killed && !last) return { outcome: 'stopped', answer: '', steps: [], transcript };
      if (!last || last.errorMessage) {
        throw new Error(`pi could not run: ${last?.errorMessage ?? stderr}`);
      }
      return {
        outcome: killed ? 'stopped' : (OUTCOMES[last.stopReason] ?? last.stopReason),
        answer: last.content.map(({ text }) => text ?? '').join(''),
        steps: replies.map(({ usage }) => ({
          input: usage.input + usage.cacheRead,
          output: usage.output,
        })),
        transcript,
      };
    },
    close: async () => void relay.close(),
  };
}
