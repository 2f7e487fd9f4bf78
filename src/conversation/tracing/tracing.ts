import {
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Attributes,
  type Context,
  type Span,
  type Tracer,
} from '@opentelemetry/api';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { AlwaysOnSampler, BasicTracerProvider } from '@opentelemetry/sdk-trace-base';
import type { Block, Message } from '../../kernel/message';
import type { Provider, Reply } from '../../kernel/provider';
import type { Outcome } from '../../kernel/scheduler';
import { Denied, type Tool } from '../../kernel/tool';
import type { Profile } from '../../providers/profile';
import { wrapTool } from '../../tools/wrap-tool';
import { TraceExporter } from './trace-exporter';

export interface TraceOptions {
  /** The collector's address, with or without `/v1/traces`. */
  endpoint: string;
  /** Whether spans carry prompts, replies, and the input and output of tools. */
  content: boolean;
  /** Read when spans are sent, so that a missing secret fails the trace and not the run. */
  headers?: () => Promise<Record<string, string>>;
  conversation: string;
  agent?: string;
}

export interface Trace {
  provider(provider: Provider, profile: Profile): Provider;
  tool(tool: Tool): Tool;
  /** For a subagent. It must be ended before its parent is. */
  child(agent: string): Trace;
  /** Never rejects. `onError` hears of the first failure to send, if there was one. */
  end(outcome: Outcome, onError?: (error: unknown) => void): Promise<void>;
}

/** Traces one run by the GenAI conventions. Nothing is registered: other extensions share the host. */
export function startTrace(options: TraceOptions): Trace {
  const exporter = new TraceExporter(options.endpoint, options.headers);
  // All that is left unset here would be taken from OTEL_* variables meant for other programs.
  const tracer = new BasicTracerProvider({
    resource: resourceFromAttributes({ 'service.name': 'loupe' }),
    sampler: new AlwaysOnSampler(),
    spanLimits: { attributeCountLimit: 128, attributeValueLengthLimit: Infinity },
    spanProcessors: [exporter],
  }).getTracer('loupe');
  const run = traceAgent(tracer, ROOT_CONTEXT, options);
  return {
    ...run,
    async end(outcome, onError) {
      await run.end(outcome);
      await exporter.forceFlush().catch((error) => onError?.(error));
    },
  };
}

function traceAgent(tracer: Tracer, parent: Context, options: TraceOptions): Trace {
  const { agent = 'loupe', conversation, content } = options;
  const start = (operation: string, subject: string, under: Context, more: Attributes): Span => {
    const kind = operation === 'chat' ? SpanKind.CLIENT : SpanKind.INTERNAL;
    const attributes = {
      'gen_ai.operation.name': operation,
      'gen_ai.conversation.id': conversation,
      ...more,
    };
    return tracer.startSpan(`${operation} ${subject}`, { kind, attributes }, under);
  };
  const disclose = (span: Span, name: string, value: unknown): void => {
    if (content) span.setAttribute(name, JSON.stringify(value));
  };
  const run = start('invoke_agent', agent, parent, { 'gen_ai.agent.name': agent });
  const inRun = trace.setSpan(parent, run);

  return {
    provider: (provider, profile) => ({
      reply(request, replyOptions) {
        const span = start('chat', profile.model, inRun, {
          'gen_ai.provider.name': profile.provider,
          'gen_ai.request.model': profile.model,
        });
        run.setAttribute('gen_ai.provider.name', profile.provider);
        // What came before the last reply is in earlier spans.
        const news = request.messages.findLastIndex(({ role }) => role === 'assistant') + 1;
        disclose(span, 'gen_ai.system_instructions', [{ type: 'text', content: request.system }]);
        disclose(span, 'gen_ai.input.messages', request.messages.slice(news).map(chatMessage));
        return during([span], replyOptions.signal, async () => {
          const reply = await provider.reply(request, replyOptions);
          const { blocks, usage } = reply;
          const reason = finishReason(reply);
          span.setAttributes({
            'gen_ai.response.finish_reasons': [reason],
            'gen_ai.usage.input_tokens': usage?.input,
            'gen_ai.usage.output_tokens': usage?.output,
            'gen_ai.usage.cache_read.input_tokens': usage?.cacheRead,
            'gen_ai.usage.cache_creation.input_tokens': usage?.cacheWrite,
            'loupe.cost': usage?.cost,
          });
          const output = { ...chatMessage({ role: 'assistant', blocks }), finish_reason: reason };
          disclose(span, 'gen_ai.output.messages', [output]);
          return reply;
        });
      },
    }),

    tool: (tool) =>
      wrapTool(tool, (calls, context, next) => {
        const spans = calls.map(({ id, name, input }) => {
          const span = start('execute_tool', name, inRun, {
            'gen_ai.tool.name': name,
            'gen_ai.tool.call.id': id,
          });
          disclose(span, 'gen_ai.tool.call.arguments', input);
          return span;
        });
        return during(spans, context.signal, async () => {
          const results = await next(calls, context);
          for (const [at, span] of spans.entries()) {
            const result = results[at];
            if (!result || result instanceof Error) {
              fail(span, nameFailure(result, context.signal));
              continue;
            }
            if (result.status && result.status !== 'ok') fail(span, result.status);
            disclose(span, 'gen_ai.tool.call.result', result.text);
          }
          return results;
        });
      }),

    child: (agent) => traceAgent(tracer, inRun, { ...options, agent }),

    end(outcome) {
      if (outcome === 'error') fail(run, outcome);
      run.setAttribute('loupe.outcome', outcome).end();
      return Promise.resolve();
    },
  };
}

/** An error's message may quote content, so a span says only how the work ended. */
async function during<T>(spans: Span[], signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    for (const span of spans) fail(span, nameFailure(error, signal));
    throw error;
  } finally {
    for (const span of spans) span.end();
  }
}

function nameFailure(error: unknown, signal: AbortSignal): string {
  if (signal.aborted) return 'stopped';
  return error instanceof Denied ? 'denied' : 'error';
}

function fail(span: Span, type: string): void {
  span.setStatus({ code: SpanStatusCode.ERROR }).setAttribute('error.type', type);
}

function finishReason({ blocks, stop }: Reply): string {
  if (stop === 'end' && blocks.some(({ type }) => type === 'tool_call')) return 'tool_call';
  return { end: 'stop', length: 'length', refusal: 'content_filter' }[stop];
}

function chatMessage({ role, blocks }: Message): object {
  return { role: blocks[0]?.type === 'tool_result' ? 'tool' : role, parts: blocks.map(chatPart) };
}

function chatPart(block: Block): object {
  switch (block.type) {
    case 'text':
      return { type: 'text', content: block.text };
    case 'thinking':
      return { type: 'reasoning', content: block.text };
    case 'image':
      return { type: 'image', mime_type: block.mediaType };
    case 'tool_call':
      return { type: 'tool_call', id: block.id, name: block.name, arguments: block.input };
    case 'tool_result':
      return { type: 'tool_call_response', id: block.callId, response: block.text };
  }
}
