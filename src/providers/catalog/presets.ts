import type { Profile } from '../profile';
import { getOrigin, isAzure, VENDOR_URLS } from '../transport/endpoint';

export interface Preset {
  label: string;
  provider: 'anthropic' | 'openai' | 'openai-compatible';
  baseUrl: string;
  /** Where its key is usually kept. A preset without one needs no key. */
  keyVariable?: string;
  /** The address is only a pattern or a default, so the user is asked for it. */
  askUrl?: true;
  /** Requests name a deployment, which the server does not list. */
  deployments?: true;
}

const compatible = { provider: 'openai-compatible' } as const;
const local = { ...compatible, askUrl: true } as const;

export const PRESETS: Preset[] = [
  {
    label: 'Anthropic',
    provider: 'anthropic',
    baseUrl: VENDOR_URLS.anthropic,
    keyVariable: 'ANTHROPIC_API_KEY',
  },
  {
    label: 'OpenAI',
    provider: 'openai',
    baseUrl: VENDOR_URLS.openai,
    keyVariable: 'OPENAI_API_KEY',
  },
  {
    label: 'OpenRouter',
    ...compatible,
    baseUrl: 'https://openrouter.ai/api/v1',
    keyVariable: 'OPENROUTER_API_KEY',
  },
  {
    label: 'Azure OpenAI',
    provider: 'openai',
    baseUrl: 'https://RESOURCE.openai.azure.com/openai/v1',
    keyVariable: 'AZURE_OPENAI_API_KEY',
    askUrl: true,
    deployments: true,
  },
  {
    label: 'Gemini',
    ...compatible,
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    keyVariable: 'GEMINI_API_KEY',
  },
  {
    label: 'DeepSeek',
    ...compatible,
    baseUrl: 'https://api.deepseek.com/v1',
    keyVariable: 'DEEPSEEK_API_KEY',
  },
  { label: 'Ollama', ...local, baseUrl: 'http://127.0.0.1:11434/v1' },
  { label: 'LM Studio', ...local, baseUrl: 'http://127.0.0.1:1234/v1' },
  { label: 'llama.cpp', ...local, baseUrl: 'http://127.0.0.1:8080/v1' },
  { label: 'vLLM', ...local, baseUrl: 'http://127.0.0.1:8000/v1' },
];

export function needsKey(profile: Profile, presets = PRESETS): boolean {
  const headers = Object.keys(profile.headers ?? {});
  if (!profile.apiKeyEnv && headers.some((name) => /^authorization$|api-key$/i.test(name))) {
    return false;
  }
  const hosted = presets.filter(({ keyVariable }) => keyVariable);
  const isHosted = isAzure(profile) || hosted.map(getOrigin).includes(getOrigin(profile));
  return Boolean(profile.apiKeyEnv) || isHosted;
}
