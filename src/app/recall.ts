import type { History } from '../conversation/store/history';
import type { Notes } from '../memory/notes';
import { Recall, type Embedder, type RecallSource } from '../memory/recall/recall';
import type { Models } from './models';
import type { Configuration } from './settings';

/** The search behind the `recall` tool, over a workspace's notes and conversations. */
export function openRecall(folder: string, notes: Notes, history: History): Recall {
  const sources = async () => [await noteSource(notes), ...(await history.sources())];
  return new Recall({ folder, sources });
}

async function noteSource(notes: Notes): Promise<RecallSource> {
  const all = await notes.list().catch(() => []);
  const passages = all.map((text) => ({ text, where: 'notes' }));
  return { id: 'notes', version: all.join('\n'), passages: () => Promise.resolve(passages) };
}

export function chosenEmbedder(models: Models, configuration: Configuration): Embedder | undefined {
  const chosen = configuration.get('embeddings');
  if (!chosen) return undefined;
  const { profile, model } = chosen;
  const baseUrl = models.profiles().find(({ name }) => name === profile)?.baseUrl;
  return {
    id: `${baseUrl ?? profile} ${model}`,
    embed: async (texts, signal) => (await models.embedder(profile, model))(texts, signal),
  };
}
