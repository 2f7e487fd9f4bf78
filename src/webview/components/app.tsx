import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useReducer } from 'preact/hooks';
import { needsFormatter } from '../../protocol';
import { formatter, hasFormatter } from '../formatting';
import { post, useHost } from '../host';
import { reduce, type Announcement, type State } from '../state';
import { Approval } from './approval';
import { Composer } from './composer';
import { CurrentStatus, LiveCalls, LiveReplies } from './contexts';
import { memo } from './controls';
import { History } from './history';
import { Tray } from './tray';
import { Transcript } from './transcript';

export function App({ start }: { start: State }): VNode {
  const [state, dispatch] = useReducer(reduce, start);
  const { status, draft, restored, sending, inputError, said, history, focusRequests } = state;
  // Updates meant for the page before this one may still arrive. `ready` brings them again.
  useHost((message) => (hasFormatter() || !needsFormatter(message)) && dispatch(message));
  useLayoutEffect(() => post({ type: 'ready', hasFormatter: hasFormatter() }), []);

  const [asked, ...waiting] = status?.questions ?? [];
  const { callId } = asked ?? {};
  const foreign = !!callId && !Object.keys(state.calls).some((key) => key.endsWith(`/${callId}`));
  const dock = useMemo(() => {
    return (
      <div class="dock">
        {asked && <Approval key={asked.id} {...asked} waiting={waiting.length} foreign={foreign} />}
        {status && <Tray status={status} />}
        <Composer
          {...{ status, draft, restored, sending, inputError, said, history, focusRequests }}
          dispatch={dispatch}
        />
      </div>
    );
  }, [status, foreign, draft, restored, sending, inputError, said, history, focusRequests]);

  return (
    <main>
      <div class="chat" inert={history}>
        <CurrentStatus.Provider value={status}>
          <LiveCalls.Provider value={state.calls}>
            <LiveReplies.Provider value={state.replies}>
              <Transcript key={state.conversation} state={state} dispatch={dispatch} />
            </LiveReplies.Provider>
          </LiveCalls.Provider>
        </CurrentStatus.Provider>
        {dock}
      </div>
      {history && (
        <History
          current={state.conversation}
          running={status?.runningChats ?? []}
          close={() => dispatch({ type: 'closeHistory' })}
        />
      )}
      <div class="unseen" aria-live="polite">
        {state.announcements.map((announcement) => (
          <Spoken key={announcement.id} {...announcement} />
        ))}
      </div>
    </main>
  );
}

const Spoken = memo(({ text, isMarkdown }: Announcement) => (
  <p>{isMarkdown ? formatter().plainText(text) : text}</p>
));
