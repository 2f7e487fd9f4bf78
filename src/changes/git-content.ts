import { toLf } from '../files/lines';
import type { GitState } from '../git/git';
import type { TrackedFolder } from './journal/tracked-folder';
import { isFile, type FileVersion, type Version } from './journal/version';

/** Fetches contents by git's ids. The result gives each as a version, and `null` for no id. */
export async function readFromGit(
  folder: TrackedFolder,
  { repository }: GitState,
  ids: readonly (string | undefined)[],
): Promise<(id: string | undefined) => FileVersion | null> {
  const blobs = await repository.readBlobs([...new Set(ids.flatMap((id) => id ?? []))]);
  // One that git lacks, as in a partial clone, equals no file.
  return (id) => (id ? folder.stage(blobs.get(id) ?? Buffer.from(`\0${id}`)) : null);
}

/** Git may store other line ends than the file has, and stores a link as its target. */
export async function matchesGit(
  folder: TrackedFolder,
  path: string,
  version: Version,
  stored: FileVersion | null,
): Promise<boolean> {
  if (!version || !stored) return version === stored;
  if (isFile(version) && version.blob === stored.blob) return true;
  const text = 'link' in version ? version.link : await folder.loadText(path, version);
  const storedText = await folder.loadText(path, stored);
  return text !== undefined && storedText !== undefined && toLf(text) === toLf(storedText);
}
