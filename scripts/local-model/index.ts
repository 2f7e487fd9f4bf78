import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { cleanEnvironment, freePort, launch, provide, scratchFolder, type Tool } from '../programs';
import { chatTemplate } from './chat-template';
import { EMBEDDING_MODEL, SMALL_CHAT_MODEL, traitsOf } from './models';
import { OLLAMA, serveOllama } from './ollama';
import { weightsOf } from './weights';

export interface LocalModelOptions {
  /** `owner/repository[:quantisation]` on Hugging Face, or a `.gguf` file. */
  model?: string;
  contextWindow?: number;
  /** Leaves the window to Ollama, as a user who has set nothing does. */
  ownWindow?: boolean;
  /** Serves `/v1/embeddings` instead of chat. */
  embeddings?: boolean;
  /** Always takes the likeliest token, so that a run can be repeated. */
  greedy?: boolean;
  /** Defaults to a free one. */
  port?: number;
}

export interface LocalModel {
  /** With `/v1`, as the OpenAI SDK takes it. */
  baseUrl: string;
  model: string;
  contextWindow: number;
  stop(): Promise<void>;
}

const LLAMA_CPP: Tool = {
  program: 'llama-server',
  conda: 'llama.cpp',
  otherwise: process.platform === 'win32' ? 'winget install llama.cpp' : 'brew install llama.cpp',
};

async function prepare({ embeddings, ...options }: LocalModelOptions) {
  const source =
    options.model ?? (embeddings ? EMBEDDING_MODEL : (process.env.LOUPE_MODEL ?? SMALL_CHAT_MODEL));
  const traits = traitsOf(source);
  return {
    ...traits,
    // The servers take every core, and crawl when they have to share one.
    threads: Number(process.env.LOUPE_THREADS) || undefined,
    minP: options.greedy ? 1 : traits.minP,
    weights: await weightsOf(source),
    model: basename(source).replace(/([-.]gguf)?(:\w+)?$/i, ''),
    contextWindow: options.contextWindow ?? traits.contextWindow,
  };
}

export async function startLlamaCpp(options: LocalModelOptions = {}): Promise<LocalModel> {
  const program = await provide(LLAMA_CPP);
  const { weights, model, contextWindow, minP, threads, ...traits } = await prepare(options);
  const home = scratchFolder('llama');
  const template =
    traits.llamaCppTemplate && (await chatTemplate(traits.llamaCppTemplate, traits.wordedBy));
  const templateFile = join(home, 'template.jinja');
  if (template) writeFileSync(templateFile, template);
  const port = options.port ?? (await freePort());
  const args = [
    ...['--model', weights, '--alias', model, '--host', '127.0.0.1', '--port', port],
    ...['--ctx-size', contextWindow, '--parallel', 1],
    ...(options.embeddings ? ['--embeddings', '--ubatch-size', contextWindow] : ['--jinja']),
    ...(minP ? ['--min-p', minP] : []),
    ...(threads ? ['--threads', threads] : []),
    ...(template ? ['--chat-template-file', templateFile] : []),
  ];
  const server = launch(program, args.map(String), { env: cleanEnvironment(home) });
  const baseUrl = `http://127.0.0.1:${port}/v1`;
  await server.until(() =>
    fetch(`${baseUrl}/health`).then(
      ({ ok }) => ok || undefined,
      () => undefined,
    ),
  );
  return { baseUrl, model, contextWindow, stop: server.stop };
}

export async function startOllama(options: LocalModelOptions = {}): Promise<LocalModel> {
  await provide(OLLAMA);
  const { weights, model, contextWindow, minP, threads, ...traits } = await prepare(options);
  const template =
    traits.ollamaTemplate && (await chatTemplate(traits.ollamaTemplate, traits.wordedBy));
  const settings = options.ownWindow ? {} : { OLLAMA_CONTEXT_LENGTH: String(contextWindow) };
  const ollama = await serveOllama(settings, options.port);
  const parameters = {
    min_p: minP,
    repeat_penalty: 1,
    num_thread: threads,
    stop: template && ['<|im_end|>'],
  };
  await ollama.create(model, { 'model.gguf': weights }, { template, parameters });
  return { baseUrl: `${ollama.origin}/v1`, model, contextWindow, stop: ollama.stop };
}
