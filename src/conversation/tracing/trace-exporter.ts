import { ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import type { ReadableSpan, SpanProcessor } from '@opentelemetry/sdk-trace-base';
import * as l10n from '@vscode/l10n';
import { getErrorMessage } from '../../kernel/events';

const BATCH_SPANS = 32;
const SEND_TIMEOUT_MS = 5_000;

/** Sends by `fetch`, which has the editor's proxy, and by count, so that it needs no timer. */
export class TraceExporter implements SpanProcessor {
  private readonly spans: ReadableSpan[] = [];
  private readonly sends: Promise<void>[] = [];

  constructor(
    private readonly endpoint: string,
    private readonly readHeaders?: () => Promise<Record<string, string>>,
  ) {}

  onStart(): void {}

  onEnd(span: ReadableSpan): void {
    if (this.spans.push(span) >= BATCH_SPANS) this.forceFlush().catch(() => undefined);
  }

  /** Waits for every batch so far, and rejects if any of them failed. */
  async forceFlush(): Promise<void> {
    if (this.spans.length > 0) this.sends.push(this.send(this.spans.splice(0)));
    await Promise.allSettled(this.sends);
    await Promise.all(this.sends);
  }

  shutdown(): Promise<void> {
    return this.forceFlush();
  }

  private async send(spans: ReadableSpan[]): Promise<void> {
    const timeout = new AbortController();
    const expire = (): void => timeout.abort(new Error(l10n.t('The collector did not answer.')));
    const timer = setTimeout(expire, SEND_TIMEOUT_MS);
    try {
      const url = new URL(this.endpoint);
      url.pathname = url.pathname.replace(/(\/v1\/traces)?\/?$/, '/v1/traces');
      const headers = new Headers(await this.readHeaders?.());
      headers.set('content-type', 'application/x-protobuf');
      const response = await fetch(url, {
        method: 'POST',
        headers,
        body: ProtobufTraceSerializer.serializeRequest(spans)?.slice(),
        redirect: 'error',
        signal: timeout.signal,
      });
      await response.body?.cancel();
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
    } catch (error) {
      // A failed fetch keeps its real reason in `cause`.
      const reason = getErrorMessage((error as Error).cause ?? error);
      throw new Error(
        l10n.t(
          'Traces were not sent. Check loupe.otel.endpoint and loupe.otel.headers. {0}',
          reason,
        ),
        {
          cause: error,
        },
      );
    } finally {
      clearTimeout(timer);
    }
  }
}
