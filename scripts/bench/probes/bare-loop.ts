import OpenAI from 'openai';
import { measureLoop, PROMPT, type Job, type Loop } from './job';

/** The least that works: it checks nothing, stores nothing and reports nothing. */
const loop: Loop = async ({ system, tools }, baseURL, echo) => {
  const { completions } = new OpenAI({ baseURL, apiKey: '-' }).chat;
  const body: OpenAI.ChatCompletionCreateParamsStreaming = {
    model: 'bench',
    stream: true,
    stream_options: { include_usage: true },
    tools: tools.map(({ schema, ...tool }) => ({
      type: 'function',
      function: { ...tool, parameters: schema },
    })),
    messages: [
      { role: 'system', content: system },
      { role: 'user', content: PROMPT },
    ],
  };
  for (;;) {
    let [content, id, name, input] = ['', '', '', ''];
    for await (const { choices } of await completions.create(body)) {
      const call = choices[0]?.delta.tool_calls?.[0];
      content += choices[0]?.delta.content ?? '';
      id ||= call?.id ?? '';
      name ||= call?.function?.name ?? '';
      input += call?.function?.arguments ?? '';
    }
    if (!id) return content;
    const call = { id, type: 'function', function: { name, arguments: input } } as const;
    body.messages.push(
      { role: 'assistant', content, tool_calls: [call] },
      { role: 'tool', tool_call_id: id, content: echo(JSON.parse(input)) },
    );
  }
};

export const measure = (job: Job) => measureLoop(loop, job);
