import { join } from 'node:path';
import type { Labels } from './relabel';

export const SMALL_CHAT_MODEL = 'HuggingFaceTB/SmolLM3-3B';
export const EMBEDDING_MODEL = 'sentence-transformers/all-MiniLM-L6-v2';

/** Open models that call tools and run on a laptop, the best first. */
export const CHAT_MODELS = ['Qwen/Qwen3-4B-GGUF', SMALL_CHAT_MODEL];

/** What a model's own files do not tell the servers. */
interface Traits {
  contextWindow: number;
  /** Keeps sampling to likely tokens. Ollama overrides a temperature on its compatible routes. */
  minP?: number;
  /** Ollama runs it but cannot convert it. Its tensors are laid out as Llama's, which it can. */
  convertedAsLlama?: Labels;
  llamaCppArgs?: string[];
  ollamaTemplate?: string;
  /** Too small to gain from quantising. */
  fullPrecision?: boolean;
}

const template = (name: string) => join(__dirname, 'templates', name);

export function traitsOf(model: string): Traits {
  if (/SmolLM3/i.test(model)) {
    return {
      contextWindow: 16_384,
      minP: 0.2,
      convertedAsLlama: { architecture: 'smollm3', preTokenizer: 'smaug-bpe' },
      llamaCppArgs: ['--chat-template-file', template('smollm3.jinja')],
      ollamaTemplate: template('smollm3.gotmpl'),
    };
  }
  if (/Qwen3-/i.test(model))
    return { contextWindow: 16_384, ollamaTemplate: template('qwen3.gotmpl') };
  if (/MiniLM/i.test(model)) return { contextWindow: 512, fullPrecision: true };
  return { contextWindow: 16_384 };
}
