import { createContext } from 'preact';
import type { Status } from '../../protocol';
import type { PanelState } from '../state';

// Apart from one another, so that a streamed word redraws only what shows it.
export const LiveReplies = createContext<PanelState['replies']>({});
export const LiveCalls = createContext<PanelState['calls']>({});
export const CurrentStatus = createContext<Status | undefined>(undefined);
