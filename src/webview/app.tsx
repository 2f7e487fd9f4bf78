import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useReducer } from 'preact/hooks';
import { Composer } from './composer/composer';
import { History } from './history/history';
import { post, useHost } from './host';
import { plainText } from './markdown/markdown';
import { reduce, type Announcement, type PanelState } from './state';
import { CurrentStatus, LiveCalls, LiveReplies } from './transcript/contexts';
import { Transcript } from './transcript/transcript';
import { Approval, describeQuestion } from './tray/approval';
import { Blocked } from './tray/blocked';
import { Plan } from './tray/plan';
import { Tray } from './tray/tray';
import { memo } from './ui/controls';

export function App({ start }: { start: PanelState }): VNode {
  const [state, dispatch] = useReducer(reduce, start);
  const { conversation, status, draft, offers, said, history, focusRequests } = state;
  useHost(dispatch);
  useLayoutEffect(() => post({ type: 'ready' }), []);

  const [asked, ...waiting] = status?.questions ?? [];
  const { callId } = asked ?? {};
  const foreign = !!callId && !Object.keys(state.calls).some((key) => key.endsWith(`/${callId}`));
  const dock = useMemo(() => {
    return (
      <div class="dock">
        {asked && <Approval key={asked.id} {...asked} waiting={waiting.length} foreign={foreign} />}
        {status?.blocked && <Blocked key={status.blocked.id} {...status.blocked} />}
        {status?.plan && !status.running && !status.elsewhere && (
          <Plan key={conversation} text={status.plan} />
        )}
        {status && <Tray status={status} />}
        <Composer
          {...{ status, draft, offers, said, history, focusRequests }}
          dispatch={dispatch}
        />
      </div>
    );
  }, [conversation, status, foreign, draft, offers, said, history, focusRequests]);

  return (
    <main>
      <div class="chat" inert={history}>
        <CurrentStatus.Provider value={status}>
          <LiveCalls.Provider value={state.calls}>
            <LiveReplies.Provider value={state.replies}>
              <Transcript key={conversation} state={state} dispatch={dispatch} />
            </LiveReplies.Provider>
          </LiveCalls.Provider>
        </CurrentStatus.Provider>
        {dock}
      </div>
      {history && (
        <History
          current={conversation}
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

const Spoken = memo((said: Announcement) => {
  if ('question' in said) return <p>{describeQuestion(said.question)}</p>;
  return <p>{said.isMarkdown ? plainText(said.text) : said.text}</p>;
});
