import { parentPort } from 'node:worker_threads';
import { getErrorMessage } from '../../kernel/events';
import type { FromWorker, Jobs, Request, ToWorker } from '../messages';
import type { MapOptions } from '../types';
import { buildMap, traceDependents } from './build-map';
import { findBrokenPaths } from './moved-paths';
import { SourceParser, type ReadWasm } from './parser';
import { SourceCache } from './sources';

/** Answers the host. Jobs take turns, so a small one does not wait for a large map. */
export function serve(readWasm: ReadWasm): void {
  const parser = new SourceParser(readWasm);
  const sources = new SourceCache(parser);
  const running = new Map<number, AbortController>();
  const post = (message: FromWorker) => parentPort!.postMessage(message);

  async function perform(
    { job, input }: Request,
    options: MapOptions,
  ): Promise<Jobs[keyof Jobs]['output']> {
    switch (job) {
      case 'map': {
        const map = buildMap(await sources.load(input, options));
        return { ...map, files: map.files.map((file) => JSON.stringify(file)) };
      }
      case 'dependents':
        return traceDependents(await sources.load(input, options), input.targets);
      case 'brokenPaths':
        return findBrokenPaths(input, options.signal);
      case 'imports':
        return (await parser.read(input.path, input.text))?.imports;
      case 'symbols':
        return (await parser.read(input.path, input.text))?.symbols;
      case 'syntax':
        return parser.check(input.path, input.text);
      case 'token':
        return parser.nameToken(input.path, input.text, input.at);
    }
  }

  parentPort!.on('message', (request: ToWorker) => {
    const { id } = request;
    if (request.job === 'cancel') return running.get(id)?.abort();
    const controller = new AbortController();
    running.set(id, controller);
    void perform(request, {
      signal: controller.signal,
      onProgress: (done, total) => post({ id, type: 'progress', done, total }),
    })
      .then(
        (output) => post({ id, type: 'done', output }),
        (error) => post({ id, type: 'failed', message: getErrorMessage(error) }),
      )
      .finally(() => running.delete(id));
  });
}
