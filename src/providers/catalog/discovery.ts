import { tryParse } from '../../common/json';
import { EFFORTS, type Effort, type Facts } from '../profile';
import { getBaseUrl, getHost, isAzure, type Endpoint } from '../transport/endpoint';
import { ProviderError } from '../transport/errors';
import { exchange } from '../transport/transport';
import { isVendor, removeDate } from './table';

const ANTHROPIC_VERSION = '2026-10-21';

const THINKING_OFF = ['disabled', 'between_tools'] as const;
type ThinkingOff = (typeof THINKING_OFF)[number];

interface Supported {
  supported?: boolean;
}

/** An item of `/models`, with the fields that Anthropic, OpenRouter, Mistral, Groq and others add. */
interface Listed {
  id: string;
  max_input_tokens?: number;
  max_tokens?: number;
  capabilities?: {
    image_input?: Supported;
    effort?: Partial<Record<Effort, Supported | null>>;
    thinking?: { types?: Partial<Record<'adaptive' | 'enabled' | ThinkingOff, Supported>> };
  };
  context_length?: number;
  max_context_length?: number;
  context_window?: number;
  top_provider?: { max_completion_tokens?: number };
  architecture?: { input_modalities?: string[] };
  supported_parameters?: string[];
  max_model_len?: number;
  meta?: { n_ctx?: number };
}

/** The server's models, or nothing when it has no list. Any other failure is thrown. */
export async function listModels(
  endpoint: Endpoint,
  signal: AbortSignal,
): Promise<({ id: string } & Facts)[] | undefined> {
  // Azure lists what could be deployed, and a request must name a deployment.
  if (isAzure(endpoint.profile)) return undefined;
  const path = endpoint.profile.provider === 'anthropic' ? '/v1/models?limit=1000' : '/models';
  const url = getBaseUrl(endpoint.profile) + path;
  const list = await ask<{ data?: Listed[] }>(endpoint, url, signal).catch((error: unknown) => {
    if (error instanceof ProviderError && error.fix === 'selectModel') return undefined;
    throw error;
  });
  if (!Array.isArray(list?.data)) return undefined;
  return list.data
    .filter((model) => typeof model?.id === 'string')
    .map((model) => ({ id: model.id, ...readFacts(model) }));
}

/** What the server says of the profile's model. The window is the loaded one, not the maximum. */
export async function describeModel(endpoint: Endpoint, signal: AbortSignal): Promise<Facts> {
  const { profile } = endpoint;
  const models = await listModels(endpoint, signal);
  const found =
    models?.find(({ id }) => id === profile.model) ??
    // Anthropic lists a model with its date, and also takes the name without it.
    models?.find(({ id }) => removeDate(id) === profile.model);
  const { id, ...listed } = found ?? { id: '' };
  // Any other address may be an Ollama behind a proxy.
  const hosted = isVendor(profile) || isAzure(profile) || getHost(profile) === 'ollama.com';
  // If the list gave the window, only llama.cpp (`resultImages`) has more to tell.
  if (hosted || ('contextWindow' in listed && !('resultImages' in listed))) return listed;

  const root = getBaseUrl(profile).replace(/\/v1$/, '');
  const native: Native = (path, body) =>
    ask<never>(endpoint, root + path, signal, body).catch(() => undefined);
  const reports = await Promise.all(
    [ollama, llamaCpp, lmStudio].map((of) => of(native, profile.model)),
  );
  return { ...listed, ...omitUnknown(reports.find(Boolean) ?? {}) };
}

/** Asks a server's own API, beside the compatible one. Another kind of server gives nothing. */
type Native = <T>(path: string, body?: object) => Promise<T | undefined>;

async function ollama(native: Native, model: string) {
  const loaded = () => native<{ models?: { name: string; context_length?: number }[] }>('/api/ps');
  const readWindow = (list: Awaited<ReturnType<typeof loaded>>) =>
    list?.models?.find(({ name }) => [model, `${model}:latest`].includes(name))?.context_length;
  const running = await loaded();
  if (!Array.isArray(running?.models)) return undefined;
  const shown = await native<{ capabilities?: string[]; remote_host?: string }>('/api/show', {
    model,
  });
  const abilities = {
    resultImages: false,
    vision: shown?.capabilities?.includes('vision'),
    thinking: shown?.capabilities?.includes('thinking'),
  };
  // One of Ollama's cloud models is never loaded here.
  if (shown?.remote_host) return abilities;
  // The window is chosen when the model loads, which a request without a prompt brings about.
  if (!readWindow(running)) await native('/api/generate', { model });
  const contextWindow = readWindow(running) ?? readWindow(await loaded());
  return { ...abilities, contextWindow, truncates: true as const };
}

async function llamaCpp(native: Native, model: string) {
  const props = await native<{
    default_generation_settings?: { n_ctx?: number };
    modalities?: { vision?: boolean };
  }>(`/props?model=${encodeURIComponent(model)}`);
  const contextWindow = props?.default_generation_settings?.n_ctx;
  return contextWindow
    ? { contextWindow, vision: props.modalities?.vision, resultImages: false }
    : undefined;
}

async function lmStudio(native: Native, model: string) {
  const list = await native<{
    models?: {
      key: string;
      loaded_instances?: { config?: { context_length?: number } }[];
      capabilities?: { vision?: boolean };
    }[];
  }>('/api/v1/models');
  const found = list?.models?.find(({ key }) => key === model);
  const contextWindow = found?.loaded_instances?.[0]?.config?.context_length;
  return found && { contextWindow, vision: found.capabilities?.vision };
}

function readFacts(model: Listed): Facts {
  const { max_input_tokens, context_length, max_context_length, context_window } = model;
  const windows = [max_input_tokens, context_length, max_context_length, context_window];
  const effort = model.capabilities?.effort;
  const types = model.capabilities?.thinking?.types;
  return omitUnknown({
    contextWindow: [...windows, model.max_model_len, model.meta?.n_ctx].find(isCount),
    outputLimit: [model.max_tokens, model.top_provider?.max_completion_tokens].find(isCount),
    efforts: effort && EFFORTS.filter((level) => effort[level]?.supported),
    // Only llama.cpp lists `meta`, and it refuses or drops images in tool results.
    resultImages: model.meta && false,
    thinkingOff: THINKING_OFF.find((type) => types?.[type]?.supported),
    vision:
      model.capabilities?.image_input?.supported ??
      model.architecture?.input_modalities?.includes('image'),
    thinking: types
      ? types.adaptive?.supported || (types.enabled?.supported ? 'budget' : false)
      : model.supported_parameters?.includes('reasoning'),
  });
}

function isCount(value: unknown): boolean {
  return Number.isInteger(value) && Number(value) > 0;
}

/** Leaves out what is unknown, so that spreading the result erases nothing. */
export function omitUnknown<T extends object>(facts: T): T {
  return Object.fromEntries(Object.entries(facts).filter(([, fact]) => fact != null)) as T;
}

/** Without an SDK, which knows none of the servers' own APIs and is slow to load. */
function ask<T>(endpoint: Endpoint, url: string, stop: AbortSignal, body?: object) {
  const post = body && { method: 'POST', body: JSON.stringify(body) };
  return exchange(endpoint, stop, async ({ fetch, defaultHeaders }, signal) => {
    const headers = {
      'content-type': 'application/json',
      ...(endpoint.profile.provider === 'anthropic' && { 'anthropic-version': ANTHROPIC_VERSION }),
      ...Object.fromEntries(defaultHeaders),
    };
    const response = await fetch(url, { headers, signal, ...post });
    return tryParse(await response.text()) as T | undefined;
  });
}
