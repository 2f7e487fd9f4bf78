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
import * as l10n from '@vscode/l10n';
import { clip, tail } from '../../common/clip';
import { abortable } from '../../common/within';
import { getErrorMessage } from '../../kernel/events';
import type { McpServerConfig } from './config';
import { Credentials } from './credentials';
import { getStatus, HttpTransport, isProbeFailure, isSessionLost } from './http';
import type { SignInStore } from './sign-in-store';
import { createProgramTransport, MessageTooLarge } from './stdio';
import { TolerantClient } from './tolerant-client';

/** Long enough for `npx` to install the server. */
const START_TIMEOUT_MS = 120_000;
const CALL_TIMEOUT_SECONDS = 300;
const PROBE_TIMEOUT_MS = 8_000;
const MAX_FAULT_CHARS = 1_000;

/** `legacy` is the handshake of the protocols before 2026-07-28. `auto` asks which ones there are. */
type Negotiation = 'legacy' | 'auto';

export interface ConnectionOptions {
  /** What a server's program inherits. */
  environment: () => Promise<NodeJS.ProcessEnv>;
  signIns: SignInStore;
}

/** One life of one server. This module loads the client library, so import it lazily. */
export class McpConnection {
  state: 'starting' | 'ready' | 'ended' = 'starting';
  tools: ServerTool[] = [];
  instructions = '';
  private stderr = '';
  private fault?: string;
  private readonly credentials?: Credentials;
  private transport?: Transport;
  private closing?: Promise<void>;
  private readonly calls = new Set<Promise<unknown>>();
  private client: Client;
  /** Those of lost sessions, until their calls have ended. */
  private readonly replaced = new Set<Client>();
  private renewing?: Promise<void>;

  constructor(
    private readonly config: McpServerConfig,
    private readonly options: ConnectionOptions,
    private readonly onFault: (fault: string, needsSignIn: boolean) => void,
  ) {
    this.client = this.newClient('legacy');
    if ('url' in config) this.credentials = new Credentials(config, options.signIns);
  }

  /** Takes the credentials out of what the server said. */
  readonly redact = (text: string): string => this.credentials?.redact(text) ?? text;

  /** Never rejects: a failure goes to `onFault`. */
  async open(): Promise<void> {
    try {
      await this.negotiate();
      const { client } = this;
      if ('command' in this.config) client.onclose = () => this.fail(l10n.t('The server stopped.'));
      if (client.getServerCapabilities()?.tools) this.tools = (await client.listTools()).tools;
      this.instructions = client.getInstructions() ?? '';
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
      if (signal.aborted) throw error;
      if (error instanceof ProtocolError)
        throw new Error(this.redact(error.message), { cause: error });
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
      if (this.credentials?.needsSignIn) {
        throw new Error('Not run: the user must sign in to the MCP server first.', {
          cause: error,
        });
      }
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

  /** Older programs may end or fall silent at a request that comes before their handshake. */
  private async negotiate(): Promise<void> {
    const isProgram = 'command' in this.config;
    try {
      await this.connect(isProgram ? 'legacy' : 'auto');
    } catch (error) {
      const mayWantOther = isProgram ? error instanceof ProtocolError : isProbeFailure(error);
      if (!mayWantOther) throw error;
      await this.transport?.close();
      await this.connect(isProgram ? 'auto' : 'legacy');
    }
  }

  private async connect(negotiation: Negotiation): Promise<void> {
    const client = (this.client = this.newClient(negotiation));
    const transport = await this.createTransport();
    if (this.state === 'ended') throw new Error('Closed while starting.');
    this.transport = transport;
    await client.connect(transport, { timeout: START_TIMEOUT_MS });
  }

  private newClient(mode: Negotiation): Client {
    const client = new TolerantClient(
      { name: 'loupe', version: '1' },
      {
        versionNegotiation: {
          mode,
          probe: 'url' in this.config ? { timeoutMs: PROBE_TIMEOUT_MS } : {},
        },
        listChanged: { tools: { onChanged: (_, tools) => (this.tools = tools ?? this.tools) } },
      },
    );
    // The library then closes the connection, which would look like a crash.
    client.onerror = (error) => void (error instanceof MessageTooLarge && this.fail(error));
    return client;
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
      this.renewing = this.open();
    }
    await this.renewing;
    return request(this.client);
  }

  private async end(): Promise<void> {
    for (const client of this.replaced) void client.close();
    // During negotiation the client does not yet hold the transport.
    await Promise.allSettled([this.client.close(), this.transport?.close()]);
  }

  private async createTransport(): Promise<Transport> {
    if ('url' in this.config) {
      const { url, headers } = this.config;
      return new HttpTransport(new URL(url), {
        requestInit: { headers },
        fetch: this.credentials?.fetch,
      });
    }
    const transport = await createProgramTransport(this.config, await this.options.environment());
    transport.stderr?.on('data', (chunk: Buffer) => {
      this.stderr = tail(this.stderr + chunk.toString(), MAX_FAULT_CHARS);
    });
    return transport;
  }

  private fail(error: unknown): void {
    if (this.state === 'ended') return;
    this.fault = this.describe(error);
    void this.close();
    this.onFault(this.fault, this.credentials?.needsSignIn ?? false);
  }

  private describe(error: unknown): string {
    if (this.credentials?.needsSignIn) return l10n.t('Run “Loupe: Sign In to an MCP Server”.');
    const cause = error instanceof Error && error.cause ? ` (${getErrorMessage(error.cause)})` : '';
    const status = getStatus(error);
    if (status === 401 || status === 403)
      return l10n.t('It refused access (HTTP {0}). Check the token in its headers.', status);
    const message = clip(
      this.redact(`${status ? `HTTP ${status}. ` : ''}${getErrorMessage(error)}${cause}`),
      MAX_FAULT_CHARS,
    );
    return `${message}\n${stripVTControlCharacters(this.stderr)}`.trim();
  }
}
