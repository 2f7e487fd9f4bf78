import {
  addImage,
  addResult,
  addText,
  demand,
  forbid,
  parseArguments,
  turn,
  type Json,
  type SeenMessage,
  type Wire,
} from './wire';

const seal = (id: string) => Buffer.from(`sealed ${id}`).toString('base64');

export const responses: Wire = {
  format: 'openai',

  read(body) {
    forbid(body, 'messages', 'max_tokens', 'temperature', 'stop');
    demand(body.store === false, 'store must be false, or the conversation is retained');
    demand((body.prompt_cache_key ?? '').length <= 64, 'prompt_cache_key is too long');
    const messages: SeenMessage[] = [];
    body.input.forEach((item: Json, index: number) => {
      if (item.type === 'reasoning') {
        demand(item.encrypted_content, `Item with id '${item.id}' not found.`);
        demand(item.encrypted_content === seal(item.id), 'The encrypted content is invalid.');
        const next = body.input[index + 1];
        demand(
          next?.role === 'assistant' || ['function_call', 'reasoning'].includes(next?.type),
          `Item '${item.id}' of type 'reasoning' was provided without its required following item.`,
        );
        for (const { text } of item.summary) turn(messages, 'assistant').thinking += text;
        return;
      }
      demand(!item.id, `Item with id '${item.id}' not found.`);
      if (item.type === 'function_call') {
        demand(/^[\w-]{1,64}$/.test(item.call_id), `Invalid call_id: ${item.call_id}`);
        const call = { id: item.call_id, name: item.name, input: parseArguments(item.arguments) };
        turn(messages, 'assistant').calls.push(call);
      } else if (item.type === 'function_call_output') {
        const message = turn(messages, 'user');
        let text = Array.isArray(item.output) ? '' : item.output;
        for (const part of Array.isArray(item.output) ? item.output : []) {
          demand(
            ['input_text', 'input_image'].includes(part.type),
            `Invalid value: '${part.type}'`,
          );
          if (part.type === 'input_image') addImage(message, part.image_url, true);
          else text += part.text;
        }
        addResult(message, { id: item.call_id, text });
      } else {
        demand(['user', 'assistant'].includes(item.role), `unexpected role: ${item.role}`);
        demand(item.content?.length, 'content must be non-empty');
        const message = turn(messages, item.role);
        const type = item.role === 'user' ? 'input_text' : 'output_text';
        const parts = Array.isArray(item.content) ? item.content : [{ type, text: item.content }];
        for (const part of parts) {
          demand([type, 'input_image'].includes(part.type), `Invalid value: '${part.type}'`);
          if (part.type === type) addText(message, part.text);
          else addImage(message, part.image_url);
        }
      }
    });
    const tools = (body.tools ?? []).map((tool: Json) => {
      demand(tool.strict === false, `Invalid schema for function '${tool.name}' in strict mode`);
      return tool.name;
    });
    return { system: body.instructions ?? '', tools, messages };
  },

  write({ serial, thinking, text, calls, stop, reason: given, usage, pieces }) {
    const items: [added: object, deltaType: string, streamed: string, done: object][] = [];
    if (thinking !== undefined) {
      const id = `rs_${serial}`;
      const summary = [{ type: 'summary_text', text: thinking }];
      const added = { type: 'reasoning', id, summary: [], encrypted_content: 'partial' };
      const done = { summary, encrypted_content: seal(id) };
      items.push([added, 'reasoning_summary_text', thinking, done]);
    }
    if (text !== undefined) {
      const phase = calls.length ? 'commentary' : 'final_answer';
      const added = { type: 'message', id: `msg_${serial}`, role: 'assistant', phase, content: [] };
      items.push([added, 'output_text', text, { content: [{ type: 'output_text', text }] }]);
    }
    for (const { id, name, json } of calls) {
      const added = { type: 'function_call', id: `fc_${id}`, call_id: id, name, arguments: '' };
      items.push([added, 'function_call_arguments', json, { arguments: json }]);
    }
    const reason =
      given ?? { end: '', length: 'max_output_tokens', refusal: 'content_filter' }[stop ?? 'end'];
    const status = reason ? 'incomplete' : 'completed';
    const response = {
      id: `resp_${serial}`,
      status,
      incomplete_details: reason ? { reason } : null,
      usage: {
        input_tokens: usage.input,
        input_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: 0 },
        output_tokens: usage.output,
      },
    };
    return {
      content: [
        { type: 'response.created', response: { id: response.id, status: 'in_progress' } },
        ...items.flatMap(([item, kind, streamed, done], output_index) => [
          { type: 'response.output_item.added', output_index, item },
          ...pieces(streamed).map((delta) => ({
            type: `response.${kind}.delta`,
            output_index,
            delta,
          })),
          {
            type: 'response.output_item.done',
            output_index,
            item: { ...item, ...done, status: items[output_index + 1] ? 'completed' : status },
          },
        ]),
      ],
      ending: [{ type: `response.${status}`, response }],
    };
  },

  overloaded: {
    type: 'response.failed',
    response: { status: 'failed', error: { code: 'server_error', message: 'Overloaded' } },
  },
  overflow: () => ({
    status: 400,
    code: 'context_length_exceeded',
    message: 'Your input exceeds the context window of this model.',
  }),
  errorBody: ({ type = 'invalid_request_error', code = null, param = null, message }) => ({
    error: { type, code, param, message },
  }),
};
