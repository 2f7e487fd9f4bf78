import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { FromPanel } from '../../protocol';
import { post } from '../host';
import type { Dispatch, PanelState } from '../state';
import { Button, Line } from '../ui/controls';
import { pixelsToEnd, useFollowing } from './following';
import { Rows } from './row';
import { buildRows, MAIN } from './rows';
import { Welcome } from './welcome';
import './transcript.css';

/** How near the top or the bottom the next page is asked for. */
const PAGE_AHEAD_PIXELS = 400;

export function Transcript({ state, dispatch }: { state: PanelState; dispatch: Dispatch }): VNode {
  const { entries, firstRun, earlier, later, following, endedUnseen, status } = state;
  const { sending } = state.draft;
  const rows = useMemo(() => buildRows(entries, firstRun), [entries, firstRun]);
  const empty = rows.length === 0 && !earlier && !status?.running;
  // A run may wait for MCP servers or the router before its first step.
  const starting = status?.running && rows.at(-1)?.kind === 'entry' && !state.replies[MAIN];
  const { log, floor, follow, onScroll } = useFollowing(following, later || empty, dispatch);

  const asked = useRef<PanelState['entries']>(undefined);
  const ask = (request: FromPanel) => {
    if (asked.current === entries) return;
    asked.current = entries;
    follow(false);
    post(request);
  };
  const pageBack = () => entries[0] && ask({ type: 'earlier', before: entries[0].index });
  const pageOn = () => ask({ type: 'later', after: entries.at(-1)!.index });
  const scrolled = () => {
    if (onScroll()) return;
    const view = log.current!;
    if (earlier && view.scrollTop <= PAGE_AHEAD_PIXELS) {
      // The browser holds the reader's place as rows are added above, except at the very top.
      view.scrollTop ||= 1;
      pageBack();
    } else if (later && pixelsToEnd(view) <= PAGE_AHEAD_PIXELS) pageOn();
  };
  const jump = () => (later ? post({ type: 'latest' }) : follow(true));
  useLayoutEffect(() => void (sending && jump()), [sending]);

  return (
    <div class="transcript">
      <div
        ref={log}
        role="log"
        aria-live="off"
        aria-label={l10n.t('Conversation')}
        tabIndex={0}
        class={following ? 'following' : undefined}
        onScroll={scrolled}
        // What the user unfolds must stay where it is.
        onClickCapture={({ target }) => (target as Element).closest('summary') && follow(false)}
      >
        <div class="rows">
          {earlier && (
            <div class="pager">
              <Button label={l10n.t('Show Earlier')} does={pageBack} />
            </div>
          )}
          {empty && status && <Welcome status={status} dispatch={dispatch} />}
          <Rows rows={rows} thread={MAIN} partial={later} />
          {later && (
            <div class="pager">
              <Button label={l10n.t('Show Later')} does={pageOn} />
            </div>
          )}
          {status?.compacting ? (
            <Line icon="loading">{l10n.t('Compacting the context…')}</Line>
          ) : (
            starting && !later && <Line icon="loading">{l10n.t('Working…')}</Line>
          )}
        </div>
        <div ref={floor} class="floor" />
      </div>
      {(later || !following) && !empty && (
        <div class="jump">
          {endedUnseen ? (
            <Button label={l10n.t('The run ended early. Show Why')} look="primary" does={jump} />
          ) : (
            <Button
              label={l10n.t('Jump to Latest')}
              icon="arrowDown"
              look="secondary"
              does={jump}
            />
          )}
        </div>
      )}
    </div>
  );
}
