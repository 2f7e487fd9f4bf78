import { loadTree } from '../observe/tree';
import { listBlobs, listRejectedVersions, listRunVersions, type Entry } from './entries';
import type { Journal } from './journal';
import { isFile, type Hash } from './version';

const MAX_RUNS = 1_000;

/** It has grown by a quarter: of the quota, or of itself if a large workspace makes it larger. */
export function isTrimDue(
  { archive, state: { trimmedSize } }: Journal,
  quotaBytes: number,
): boolean {
  return archive.size - trimmedSize >= Math.max(quotaBytes, trimmedSize) / 4;
}

/**
 * Once that is due, rewrites it without what nothing needs, and
 * without the oldest runs that exceed the quota. The latest run and the review always stay.
 */
export async function trim(journal: Journal, quotaBytes: number): Promise<void> {
  const { archive, state } = journal;
  if (!isTrimDue(journal, quotaBytes)) return;
  const summary = state.summarize();
  const newestFirst = [
    ...summary.runs.map(({ run, files, changedAt, undoneAt = 0 }) => ({
      run,
      at: Math.max(changedAt, undoneAt),
      versions: listRunVersions(files),
    })),
    ...summary.rejections.map(({ run, files, at }) => ({
      run,
      at,
      versions: listRejectedVersions(files),
    })),
  ].sort((a, b) => b.at - a.at);
  const counted = new Set<Hash>();
  let bytes = 0;
  const over = newestFirst.findIndex(({ versions }, index) => {
    for (const { blob } of versions.filter(isFile)) {
      if (!counted.has(blob)) bytes += archive.getSize(blob);
      counted.add(blob);
    }
    return index > 0 && (bytes > quotaBytes || index >= MAX_RUNS);
  });
  const dropped = new Set((over < 0 ? [] : newestFirst.slice(over)).map(({ run }) => run));
  summary.expired.push(...[...dropped].filter((run) => state.runs.has(run)));
  summary.runs = summary.runs.filter(({ run }) => !dropped.has(run));
  summary.rejections = summary.rejections.filter(({ run }) => !dropped.has(run));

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
