import {
  isJSONRPCRequest,
  ProtocolErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';

type Send = StreamableHTTPClientTransport['send'];

/** Left alone, the library waits out the whole time limit for an answer whose stream has ended. */
export class HttpTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<Send>): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    const error = {
      code: ProtocolErrorCode.InternalError,
      message: 'The connection to the MCP server broke. It may have acted.',
    };
    // The client ignores this if the request has its answer.
    const onRequestStreamEnd = () => this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    return super.send(message, { onRequestStreamEnd, ...options });
  }
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof SdkHttpError ? error.status : undefined;
}
