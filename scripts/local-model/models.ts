import { join } from 'node:path';

export const SMALL_CHAT_MODEL = 'HuggingFaceTB/SmolLM2-1.7B-Instruct';
export const EMBEDDING_MODEL = 'sentence-transformers/all-MiniLM-L6-v2';

/** Open models that call tools and run on a laptop, the best first. */
export const CHAT_MODELS = ['Qwen/Qwen3-4B-GGUF', SMALL_CHAT_MODEL];

/** What a model's own files do not tell the servers. */
interface Traits {
  contextWindow: number;
  /** Keeps sampling to likely tokens. Ollama overrides a temperature on its compatible routes. */
  minP?: number;
  /** As llama.cpp names it, in at most seven letters. */
  preTokenizer?: string;
  llamaCppArgs?: string[];
  ollamaTemplate?: string;
  /** Too small to gain from quantising. */
  fullPrecision?: boolean;
}

const template = (name: string) => join(__dirname, 'templates', name);

export function traitsOf(model: string): Traits {
  if (/SmolLM2/i.test(model)) {
    return {
      contextWindow: 8192,
      minP: 0.5,
      preTokenizer: 'smollm',
      // Its own template leaves tools out, and Ollama's converter does not know its tokenizer.
      llamaCppArgs: [
        ...['--chat-template-file', template('smollm2.jinja')],
        ...['--override-kv', 'tokenizer.ggml.pre=str:smollm'],
      ],
      ollamaTemplate: template('smollm2.gotmpl'),
    };
  }
  if (/Qwen3-/i.test(model))
    return { contextWindow: 16_384, ollamaTemplate: template('qwen3.gotmpl') };
  if (/MiniLM/i.test(model)) return { contextWindow: 512, fullPrecision: true };
  return { contextWindow: 16_384 };
}
