import { createContext } from 'preact';
import type { Status } from '../../protocol';
import type { State } from '../state';

// Apart from one another, so that a streamed word redraws only what shows it.
export const LiveReplies = createContext<State['replies']>({});
export const LiveCalls = createContext<State['calls']>({});
export const CurrentStatus = createContext<Status | undefined>(undefined);
