import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import {
  ProtocolError,
  SdkError,
  SdkErrorCode,
  type CallToolResult,
  type Client,
  type Tool as ServerTool,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import * as l10n from '@vscode/l10n';
import which from 'which';
import { clip, tail } from '../../common/clip';
import { abortable, within } from '../../common/within';
import { getErrorMessage } from '../../kernel/events';
import { family, terminate, terminateOnWindows } from '../shell/processes';
import type { McpServerConfig } from './config';
import { getStatus, HttpTransport, isSessionLost } from './http';
import { TolerantClient } from './tolerant-client';

/** Long enough for `npx` to install the server. */
const START_TIMEOUT_MS = 120_000;
const CALL_TIMEOUT_SECONDS = 300;
/** Less than the 2 s after which the library signals the program, which orphans its children. */
const EXIT_GRACE_MS = 1_500;
const MAX_MESSAGE_MB = 10;
const MAX_FAULT_CHARS = 1_000;

/** One life of one server. This module loads the client library, so import it lazily. */
export class McpConnection {
  state: 'starting' | 'ready' | 'ended' = 'starting';
  tools: ServerTool[] = [];
  private stderr = '';
  private fault?: string;
  private program?: StdioClientTransport;
  private closing?: Promise<void>;
  private readonly calls = new Set<Promise<unknown>>();
  private client = this.newClient();
  /** Those of lost sessions, until their calls have ended. */
  private readonly replaced = new Set<Client>();
  private renewing?: Promise<void>;

  constructor(
    private readonly config: McpServerConfig,
    private readonly environment: () => Promise<NodeJS.ProcessEnv>,
    private readonly onFault: (fault: string) => void,
  ) {}

  /** Never rejects: a failure goes to `onFault`. */
  async open(): Promise<void> {
    try {
      const transport = await this.transport();
      if (this.state === 'ended') return;
      if (this.program) this.client.onclose = () => this.fail(l10n.t('The server stopped.'));
      this.client.onerror = ({ message }) => {
        // The library then closes the connection, which would look like a crash.
        if (message.startsWith('ReadBuffer exceeded'))
          this.fail(l10n.t('It sent over {0} MB at once. Ask it for less.', MAX_MESSAGE_MB));
      };
      await this.client.connect(transport, { timeout: START_TIMEOUT_MS });
      if (this.client.getServerCapabilities()?.tools) {
        this.tools = (await this.client.listTools()).tools;
      }
      if (this.state === 'starting') this.state = 'ready';
    } catch (error) {
      this.fail(error);
    }
  }

  async call(
    name: string,
    input: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<CallToolResult> {
    if (this.state === 'ended') {
      throw new Error(
        'Not run: the MCP server has stopped, or its settings have changed. It is started again when the user next writes.',
      );
    }
    const options = { signal, timeout: CALL_TIMEOUT_SECONDS * 1000 };
    const calling = this.inSession((client) =>
      client.callTool({ name, arguments: input }, options),
    );
    const call = abortable(calling, signal);
    this.calls.add(call);
    try {
      return await call;
    } catch (error) {
      if (signal.aborted || error instanceof ProtocolError) throw error;
      if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
        const message = `Timed out after ${CALL_TIMEOUT_SECONDS} s. The MCP server may have acted.`;
        throw new Error(message, { cause: error });
      }
      if (error instanceof SdkError && error.code === SdkErrorCode.InvalidResult) {
        throw new Error('The MCP server gave a malformed result. It may have acted.', {
          cause: error,
        });
      }
      // Over HTTP, a failed request is the only sign that the server is gone.
      if ('url' in this.config) this.fail(error);
      const fault = this.fault ?? this.describe(error);
      throw new Error(`The MCP server failed, perhaps after acting: ${fault}`, { cause: error });
    } finally {
      this.calls.delete(call);
    }
  }

  /** Takes no more calls, and closes when those of other conversations are answered. */
  async retire(): Promise<void> {
    this.state = 'ended';
    await Promise.allSettled(this.calls);
    await this.close();
  }

  close(): Promise<void> {
    this.state = 'ended';
    return (this.closing ??= this.end());
  }

  private newClient(): Client {
    return new TolerantClient(
      { name: 'loupe', version: '1' },
      { listChanged: { tools: { onChanged: (_, tools) => (this.tools = tools ?? this.tools) } } },
    );
  }

  /** A server that has forgotten its session refuses the request, so it is safe to send again. */
  private async inSession<T>(request: (client: Client) => Promise<T>): Promise<T> {
    await this.renewing;
    const { client } = this;
    try {
      return await request(client);
    } catch (error) {
      if (!client.transport?.sessionId || !isSessionLost(error)) throw error;
    }
    if (client === this.client) {
      this.replaced.add(client);
      void Promise.allSettled(this.calls)
        .then(() => client.close())
        .then(() => this.replaced.delete(client));
      this.client = this.newClient();
      this.renewing = this.open();
    }
    await this.renewing;
    return request(this.client);
  }

  /** Behind `npx` or a script, the server is a child of the program. */
  private async end(): Promise<void> {
    for (const client of this.replaced) void client.close();
    const root = this.program?.pid;
    const closed = this.client.close().then(
      () => true,
      () => true,
    );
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

  private async transport(): Promise<Transport> {
    if ('url' in this.config) {
      const { url, headers } = this.config;
      return new HttpTransport(new URL(url), { requestInit: { headers } });
    }
    // Outside the workspace by default, or a repository could choose what `npx` runs.
    const { command, args, cwd = homedir() } = this.config;
    // Node would report the program as missing.
    if (!existsSync(cwd))
      throw new Error(l10n.t('Its cwd, {0}, does not exist. Give the full path of a folder.', cwd));
    const env = { ...(await this.environment()), ...this.config.env } as Record<string, string>;
    const path = env.PATH ?? env.Path ?? '';
    const program = basename(command) === command ? command : resolve(cwd, command);
    const found = await which(program, { path, pathExt: env.PATHEXT, nothrow: true });
    if (!found) throw new Error(l10n.t('{0} was not found. PATH is {1}', program, path));
    const transport = new StdioClientTransport({
      command: found,
      args,
      cwd,
      env,
      stderr: 'pipe',
      maxBufferSize: MAX_MESSAGE_MB * 2 ** 20,
    });
    transport.stderr?.on('data', (chunk: Buffer) => {
      this.stderr = tail(this.stderr + chunk.toString(), MAX_FAULT_CHARS);
    });
    return (this.program = transport);
  }

  private fail(error: unknown): void {
    if (this.state === 'ended') return;
    this.fault = this.describe(error);
    void this.close();
    this.onFault(this.fault);
  }

  private describe(error: unknown): string {
    const cause = error instanceof Error && error.cause ? ` (${getErrorMessage(error.cause)})` : '';
    const status = getStatus(error);
    if (status === 401 || status === 403)
      return l10n.t('It refused access (HTTP {0}). Check the token in its headers.', status);
    const message = clip(
      `${status ? `HTTP ${status}. ` : ''}${getErrorMessage(error)}${cause}`,
      MAX_FAULT_CHARS,
    );
    return `${message}\n${stripVTControlCharacters(this.stderr)}`.trim();
  }
}
