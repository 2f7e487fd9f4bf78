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
  llamaCppTemplate?: string;
  ollamaTemplate?: string;
  /** The model whose own words the templates take. Given a paraphrase, it makes no calls. */
  wordedBy?: string;
  /** Too small to gain from quantising. */
  fullPrecision?: boolean;
}

export function traitsOf(model: string): Traits {
  if (/SmolLM3/i.test(model)) {
    return {
      contextWindow: 16_384,
      minP: 0.2,
      convertedAsLlama: { architecture: 'smollm3', preTokenizer: 'smaug-bpe' },
      llamaCppTemplate: 'smollm3.jinja',
      ollamaTemplate: 'smollm3.gotmpl',
      wordedBy: SMALL_CHAT_MODEL,
    };
  }
  if (/Qwen3-/i.test(model)) return { contextWindow: 16_384, ollamaTemplate: 'qwen3.gotmpl' };
  // Its own template has no tools, so Ollama would refuse every request of a run.
  if (/SmolLM2/i.test(model)) return { contextWindow: 8192, ollamaTemplate: 'qwen3.gotmpl' };
  if (/MiniLM/i.test(model)) return { contextWindow: 512, fullPrecision: true };
  return { contextWindow: 16_384 };
}
