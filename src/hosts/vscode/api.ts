import type { Project } from '../../app/project';
import type { Loupe } from '../../../api/loupe';
import { send } from '../../app/messages/send';
import { isolate } from '../../kernel/events';
import { mapCode } from '../../map/code-map';

export function createApi(project: Project): Loupe {
  const { plugins, models } = project.app;
  return {
    version: 1,
    registerTool: (tool) => plugins.addTool(tool),
    registerProvider: (name, provider) => models.register(name, provider),
    registerMemory: (name, factory) => plugins.addMemory(name, factory),
    async map(folder, { signal = new AbortController().signal } = {}) {
      const { reader } = project.files();
      const { files, complete } = await mapCode(reader, await reader.resolve(folder.fsPath), {
        signal,
      });
      // Copies, so that a caller cannot change the cache.
      const copies = files.map(({ path, language, rank, imports, symbols }) => ({
        path,
        language,
        rank,
        imports: [...imports],
        symbols: symbols.map(({ name, kind, line, signature }) => ({
          name,
          kind,
          line,
          signature,
        })),
      }));
      return { files: copies, complete };
    },
    async run({ prompt, agent, signal, onEvent }) {
      if (typeof prompt !== 'string' || !prompt.trim()) throw new Error('The prompt is empty.');
      if (signal?.aborted) return { outcome: 'stopped', text: '' };
      const conversation = project.start();
      conversation.isUnattended = true;
      const emit = isolate(onEvent);
      const stop = () => void conversation.stop();
      conversation.on(
        'update',
        (update) => 'live' in update && !update.thread && emit(update.live),
      );
      if (agent) conversation.choose('agent', agent);
      signal?.addEventListener('abort', stop);
      try {
        const { ending } = await send(project, conversation, { text: prompt });
        if (signal?.aborted) stop();
        const { outcome, text } = await ending;
        return { outcome, text };
      } finally {
        conversation.isUnattended = false;
        signal?.removeEventListener('abort', stop);
      }
    },
  };
}
