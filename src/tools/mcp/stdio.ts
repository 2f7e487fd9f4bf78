import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { deserializeMessage, type JSONRPCMessage } from '@modelcontextprotocol/client';
import {
  StdioClientTransport,
  type StdioServerParameters,
} from '@modelcontextprotocol/client/stdio';
import * as l10n from '@vscode/l10n';
import which from 'which';
import { within } from '../../common/within';
import { family, terminate, terminateOnWindows } from '../shell/processes';
import type { ProgramConfig } from './config';

/** Less than the 2 s after which the library signals the program, which orphans its children. */
const EXIT_GRACE_MS = 1_500;
const MAX_MESSAGE_MB = 10;
const MESSAGE_START = /\{\s*"(?:jsonrpc|id|result|error|method|params)"/g;
const MAX_STARTS_TRIED = 20;

export class MessageTooLarge extends Error {}

class ProgramTransport extends StdioClientTransport {
  private closing?: Promise<void>;

  constructor(parameters: StdioServerParameters) {
    super(parameters);
    // The library has no option for this. Its version is pinned, and a test holds the name.
    Object.assign(this, { _readBuffer: new MessageBuffer() });
  }

  override close(): Promise<void> {
    return (this.closing ??= this.end());
  }

  /** Behind `npx` or a script, the server is a child of the program. */
  private async end(): Promise<void> {
    const root = this.pid;
    const closed = super.close().then(() => true);
    if (root && !(await within(EXIT_GRACE_MS, closed))) {
      if (process.platform === 'win32') return terminateOnWindows(root, closed);
      const members = await family(({ pid }) => pid === root);
      await terminate(
        members.map(({ pid }) => pid),
        closed,
      );
    }
    await closed;
  }
}

export async function createProgramTransport(
  config: ProgramConfig,
  inherited: NodeJS.ProcessEnv,
): Promise<ProgramTransport> {
  // Outside the workspace by default, or a repository could choose what `npx` runs.
  const { command, args, cwd = homedir() } = config;
  // Node would report the program as missing.
  if (!existsSync(cwd))
    throw new Error(l10n.t('Its cwd, {0}, does not exist. Give the full path of a folder.', cwd));
  const env = { ...inherited, ...config.env } as Record<string, string>;
  const path = env.PATH ?? env.Path ?? '';
  const program = basename(command) === command ? command : resolve(cwd, command);
  const found = await which(program, { path, pathExt: env.PATHEXT, nothrow: true });
  if (!found) throw new Error(l10n.t('{0} was not found. PATH is {1}', program, path));
  return new ProgramTransport({ command: found, args, cwd, env, stderr: 'pipe' });
}

/** The library's own drops a message that follows other text on its line, such as a progress bar. */
class MessageBuffer {
  private readonly decoder = new StringDecoder();
  private lines: string[] = [];
  private unfinished = '';

  append(chunk: Buffer): void {
    const [first = '', ...others] = this.decoder.write(chunk).split('\n');
    if (this.unfinished.length + first.length > MAX_MESSAGE_MB * 2 ** 20) {
      this.clear();
      throw new MessageTooLarge(
        l10n.t('It sent over {0} MB at once. Ask it for less.', MAX_MESSAGE_MB),
      );
    }
    this.lines = [...this.lines, this.unfinished + first, ...others];
    this.unfinished = this.lines.pop() ?? '';
  }

  readMessage(): JSONRPCMessage | null {
    while (this.lines.length > 0) {
      const message = findMessage(this.lines.shift() ?? '');
      if (message) return message;
    }
    return null;
  }

  clear(): void {
    this.lines = [];
    this.unfinished = '';
  }
}

function findMessage(line: string): JSONRPCMessage | undefined {
  let tried = 0;
  for (const { index } of line.matchAll(MESSAGE_START)) {
    try {
      return deserializeMessage(line.slice(index));
    } catch {
      if (++tried === MAX_STARTS_TRIED) break;
    }
  }
  return undefined;
}
