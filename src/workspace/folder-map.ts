export interface FolderMap {
  /** As shown to the user; `.` for a sole root. */
  path: string;
  name: string;
  files: number;
  bytes: number;
  /** Largest first. */
  languages: { name: string; files: number; bytes: number }[];
  /** Paths that the tools accept. */
  manifests: string[];
  entryPoints: string[];
  /** Indented text, cut to a budget. */
  tree: string;
  /** The scan stopped at its limit, so the counts are lower bounds. */
  partial?: true;
}
