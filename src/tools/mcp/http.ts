import {
  isJSONRPCRequest,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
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

export function getStatus(error: unknown): number | undefined {
  return error instanceof SdkHttpError ? error.status : undefined;
}

/** The protocol says 404. Many servers answer 400, which alone does not show that nothing was done. */
export function isSessionLost(error: unknown): boolean {
  const status = getStatus(error);
  return status === 404 || (status === 400 && /session.?id|not initialized/i.test(String(error)));
}

/** An older server may answer the question about its versions with a 500, a page or nothing. */
export function isProbeFailure(error: unknown): boolean {
  const codes = [SdkErrorCode.EraNegotiationFailed, SdkErrorCode.RequestTimeout];
  return error instanceof SdkError && codes.includes(error.code);
}
