import { startEchoServer } from './echo-server';
import { projectOf, projectWithFileOf } from './folders';
import type * as Conversation from './probes/conversation';
import type { Cost } from './probes/cost';
import type * as History from './probes/history';
import type * as Loop from './probes/loupe-loop';
import type * as Tool from './probes/tool';
import { inFreshProcess, sideBySide } from './sampling';
import { storageOf } from './storage';
import type { Row } from './table';

const FACTOR = 10;

export async function growth(): Promise<Row[]> {
  const { origin } = await startEchoServer();
  const loop = await inFreshProcess<typeof Loop>('probes/loupe-loop');
  const conversation = await inFreshProcess<typeof Conversation>('probes/conversation');
  const history = await inFreshProcess<typeof History>('probes/history');
  const tool = await inFreshProcess<typeof Tool>('probes/tool');
  const job = { origin, bytes: 50, contextWindow: 128_000, system: '', tools: [] };
  const talking = (messages: number) => {
    const storage = storageOf(1, messages);
    return () => conversation({ origin, storage });
  };
  const reading = (bytes: number) => {
    const { root, lines } = projectWithFileOf(bytes);
    const input = { path: 'big.ts', offset: lines };
    return async () => ({
      'read the last line': await tool({ root, name: 'read_file', input, expect: [1, 'needle'] }),
    });
  };
  return [
    ...(await tenfold(200, 'steps', (steps) => async () => ({
      run: await loop({ ...job, steps }),
    }))),
    ...(await tenfold(500, 'messages', talking)),
    ...(await tenfold(5000, 'messages', talking)),
    ...(await tenfold(1000, 'conversations', (count) => {
      const storage = storageOf(count, 100);
      return () => history({ storage }).then(({ list, rare }) => ({ list, search: rare }));
    })),
    ...(await tenfold(2000, 'files in a folder', (count) => {
      const call = { root: projectOf(count, count), input: { path: 'src/0/0', pattern: 'needle' } };
      return async () => ({
        list: await tool({ ...call, name: 'list_directory', expect: [1, 'There is more'] }),
        search: await tool({ ...call, name: 'search', expect: [count / 1000, 'needle'] }),
      });
    })),
    ...(await tenfold(400_000, 'bytes', reading)),
    ...(await tenfold(20_000_000, 'bytes', reading)),
  ];
}

/** `prepare` sets up a job of the given size, and returns what takes one sample of it. */
async function tenfold(
  size: number,
  unit: string,
  prepare: (size: number) => () => Promise<Record<string, Cost>>,
): Promise<Row[]> {
  const { usual, large } = await sideBySide({
    usual: prepare(size),
    large: prepare(size * FACTOR),
  });
  return Object.entries(large).flatMap(([action, { cpu, peak }]) => {
    const name = `${(size * FACTOR).toLocaleString('en')} ${unit}, ${action}`;
    return [
      { measure: `${name}: CPU, ms`, value: cpu, against: usual[action]!.cpu, target: FACTOR },
      { measure: `${name}: peak, MiB`, value: peak, against: usual[action]!.peak, target: FACTOR },
    ];
  });
}
