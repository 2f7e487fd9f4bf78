/** A request to a host that the user has not allowed. */
export interface FetchQuestion {
  kind: 'fetch';
  url: string;
  /** What "always" adds to `loupe.web.allow`. */
  host: string;
  /** Set if the host is on this machine or a private network. */
  privateAddress?: string;
  /** The address that redirected here. */
  from?: string;
}
