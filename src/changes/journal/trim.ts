import { loadTree } from '../observe/tree';
import { listBlobs, listRunVersions, type Entry } from './entries';
import type { Journal } from './journal';
import { isFile, type Hash } from './version';

const MAX_RUNS = 1_000;

/**
 * Once the archive has grown by a quarter of the quota, rewrites it without what nothing needs, and
 * without the oldest runs that exceed the quota. The latest run and the review always stay.
 */
export async function trim(journal: Journal, quotaBytes: number): Promise<void> {
  const { archive, state } = journal;
  if (archive.size - state.trimmedSize < quotaBytes / 4) return;
  const summary = state.summarize();
  const newestFirst = summary.runs.sort(
    (a, b) => Math.max(b.changedAt, b.undoneAt ?? 0) - Math.max(a.changedAt, a.undoneAt ?? 0),
  );
  const counted = new Set<Hash>();
  let bytes = 0;
  const over = newestFirst.findIndex(({ files }, at) => {
    for (const { blob } of listRunVersions(files).filter(isFile)) {
      if (!counted.has(blob)) bytes += archive.getSize(blob);
      counted.add(blob);
    }
    return at > 0 && (bytes > quotaBytes || at >= MAX_RUNS);
  });
  const dropped = over < 0 ? [] : newestFirst.splice(over);
  summary.expired.push(...dropped.filter((run) => !run.isRejection).map(({ run }) => run));

  const observations = [...state.observations.values()];
  const entries: Entry[] = [
    ...observations.map((observation) => ({ type: 'observe' as const, observation })),
    { type: 'summary', summary },
  ];
  const needed = new Set(entries.flatMap(listBlobs));
  for (const layers of [state.tree, ...observations.map(({ tree }) => tree)]) {
    for (const layer of layers) needed.add(layer);
    for (const { version } of (await loadTree(archive, layers)).values()) {
      if (isFile(version)) needed.add(version.blob);
    }
  }
  await journal.rewrite(needed, entries);
  await journal.append(new Map(), [{ type: 'trimmed', size: archive.size }]);
}
