import { connect } from '../../src/providers/connect';
import type { Profile } from '../../src/providers/profile';
import { withRetry } from '../../src/providers/transport/retry';

/** A provider as a run gets it. */
export const retrying = (profile: Profile, key?: string) => withRetry(connect(profile, key));
