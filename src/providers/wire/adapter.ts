import type { Reply, ReplyOptions, Request } from '../../kernel/provider';
import type { Profile } from '../profile';
import type { ClientOptions } from '../transport/transport';

export interface ReadOptions {
  options: ClientOptions;
  signal: AbortSignal;
  emit: ReplyOptions['emit'];
  /** The tag for opaque data in the reply. */
  source: string;
}

/** One wire format. */
export interface Adapter<Body = unknown> {
  /** Depends on nothing else, so that any past request can be rebuilt from the log. */
  body(profile: Profile, request: Request): Body;
  /** Must see the stream's final event: the SDKs end silently on a close or an abort. */
  read(body: Body, step: ReadOptions): Promise<Reply>;
}
