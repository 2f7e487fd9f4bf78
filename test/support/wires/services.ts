import type { HttpFault, Json, SeenRequest } from './wire';

/** Ways in which real services differ from their wire format's usual server. */
export interface ServiceOptions {
  /** `false` refuses images, in DeepSeek's words. */
  vision?: false;
  /** An OpenAI organisation that may not have summaries of reasoning. */
  unverified?: true;
  /** The efforts that the model takes. With none, it does not reason at all. */
  efforts?: string[];
  /** The types of thinking that a Claude model takes. They are listed, with its `efforts`. */
  thinkingTypes?: string[];
  /** The workspace that an Anthropic key must name. */
  workspace?: string;
  /** A keyword that it refuses in a tool's schema. With `vague` it does not say in which tool. */
  badKeyword?: { name: string; vague?: true };
  /** Serves only below `/openai`. `models` are its deployments, and it lists others. */
  azure?: true;
  /** Drops the oldest messages that do not fit `window`. `hidden` leaves out Ollama's own API. */
  ollama?: { window: number; hidden?: true };
}

const supported = (names: string[]) =>
  Object.fromEntries(names.map((name) => [name, { supported: true }]));

export function listRoutes(options: ServiceOptions, models: string[], contextWindow?: number) {
  const { thinkingTypes, efforts = [], ollama } = options;
  const claude = thinkingTypes && {
    max_input_tokens: 200_000,
    max_tokens: 128_000,
    capabilities: { effort: supported(efforts), thinking: { types: supported(thinkingTypes) } },
  };
  const ids = options.azure ? ['dall-e-3', 'gpt-4o'] : models;
  const loaded = () => ({
    models: models.map((name) => ({ name, context_length: ollama?.window })),
  });
  return {
    '/v1/models': { data: ids.map((id) => ({ id, max_model_len: contextWindow, ...claude })) },
    ...(ollama && !ollama.hidden && { '/api/ps': loaded }),
  };
}

export function findFault(options: ServiceOptions, request: SeenRequest): HttpFault | undefined {
  const { body, headers, messages, format } = request;
  const { efforts, thinkingTypes, workspace } = options;
  const refuse = (message: string, param?: string, code?: string) => ({
    status: 400,
    message,
    param,
    code,
  });
  if (workspace && headers['anthropic-workspace-id'] !== workspace) {
    return refuse('anthropic-workspace-id is required when authenticating with this key.');
  }
  if (options.vision === false && messages.some(({ images }) => images > 0)) {
    return refuse('unknown variant `image_url`, expected `text`');
  }
  const { name: keyword, vague } = options.badKeyword ?? {};
  const odd = keyword
    ? (body.tools ?? []).findIndex((tool: Json) => JSON.stringify(tool).includes(`"${keyword}":`))
    : -1;
  if (odd >= 0) {
    if (vague) return refuse('JSON schema conversion failed');
    if (format === 'anthropic')
      return refuse(`tools.${odd}.custom.input_schema: JSON schema is invalid.`);
    return format === 'openai'
      ? refuse(
          `Invalid schema for function '${request.tools[odd]}'.`,
          undefined,
          'invalid_function_parameters',
        )
      : refuse(
          `GenerateContentRequest.tools[0].function_declarations[${odd}].parameters: unknown field`,
        );
  }
  if (efforts?.length === 0 && body.reasoning?.effort) {
    return refuse('Not supported with this model.', 'reasoning.effort', 'unsupported_parameter');
  }
  if (options.unverified && body.reasoning?.summary) {
    const message = 'Your organization must be verified to generate reasoning summaries.';
    return refuse(message, 'reasoning.summary', 'unsupported_value');
  }
  const effort: Json =
    body.reasoning?.effort ?? body.reasoning_effort ?? body.output_config?.effort;
  if (efforts && effort && !efforts.includes(effort)) {
    const param = { openai: 'reasoning.effort', 'openai-compatible': 'reasoning_effort' }[format];
    return refuse(`Unsupported value: '${effort}'.`, param, 'unsupported_value');
  }
  if (thinkingTypes && body.thinking && !thinkingTypes.includes(body.thinking.type)) {
    return refuse(`thinking.type.${body.thinking.type} is not supported for this model.`);
  }
  return undefined;
}
