/** What a search's row in the panel counts. */
export interface SearchDetails {
  kind: 'search';
  /** Matching lines. With `files_only`, one is counted for each file. */
  matches: number;
  files: number;
  /** The search stopped at a limit, so there are more. */
  more?: true;
}
