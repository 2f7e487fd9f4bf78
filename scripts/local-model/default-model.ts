import { resolve } from 'node:path';
import { findOnPath, freePort } from '../programs';
import { ModelUnavailable } from './hub';
import { startLlamaCpp, startOllama, type LocalModel } from './index';
import { CHAT_MODELS } from './models';
import { modelProgress } from './progress';

/** The same each time, if it is free, so that copies of the profile keep working. */
const PORT = 41_811;

function chooseServer() {
  if (findOnPath('llama-server')) return startLlamaCpp;
  // On x64, conda-forge's llama.cpp leaves AVX out and is several times slower than its Ollama.
  return findOnPath('ollama') || process.arch === 'x64' ? startOllama : startLlamaCpp;
}

/** Starts the model in `LOUPE_MODEL`, or else the best of ours that can be had. */
export async function startDefaultModel(cwd: string): Promise<LocalModel> {
  const chosen = process.env.LOUPE_MODEL;
  const models = chosen ? [chosen.endsWith('.gguf') ? resolve(cwd, chosen) : chosen] : CHAT_MODELS;
  const start = chooseServer();
  for (const model of models) {
    console.log(`Starting the local model ${model}`);
    modelProgress.emit('step', `Starting ${model}`);
    try {
      return await start({ model, port: await freePort(PORT) });
    } catch (error) {
      if (!(error instanceof ModelUnavailable)) throw error;
      console.log(error.message);
    }
  }
  throw new Error(
    'No model could be fetched. Set LOUPE_MODEL to another repository or to a .gguf file.',
  );
}
