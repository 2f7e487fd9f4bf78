import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useContext, useErrorBoundary, useMemo, useState } from 'preact/hooks';
import { LongText } from '../markdown/long-text';
import { Prose } from '../markdown/prose';
import { Button, Clock, CopyButton, Fold, Icon, Line, memo, Summary } from '../ui/controls';
import { formatAgentName, formatDuration } from '../ui/labels';
import { CallView, InspectButton } from './cards/tool-call';
import { LiveCalls, LiveReplies } from './contexts';
import { EndingView } from './ending';
import { EntryView } from './entry';
import { MAIN, type ReplyRow, type Row, type ThreadRow } from './rows';
import { describeStretch, foldStretches, type StretchRow } from './stretches';
import { Silence } from './waiting';

interface RowsProps {
  rows: Row[];
  thread: string;
  /** Newer rows exist and are not shown. */
  partial?: boolean;
}

export function Rows({ rows, thread, partial = false }: RowsProps): VNode {
  const live = useContext(LiveReplies)[thread];
  const folded = useMemo(() => foldStretches(rows), [rows]);
  // One list, so that a streamed reply and its stored form are the same element.
  const all = live && !partial ? [...folded, live] : folded;
  return (
    <>
      {all.map((row) => (
        <RowView key={row.key} row={row} nested={thread !== MAIN} partial={partial} />
      ))}
    </>
  );
}

interface RowProps {
  row: Row | StretchRow;
  nested: boolean;
  partial?: boolean;
}

const RowView = memo(({ row, nested, partial }: RowProps): VNode => {
  // One damaged entry must not take the page with it.
  const [fault] = useErrorBoundary((error) => console.error(error)) as [unknown, unknown];
  const content = (): VNode => {
    if (fault)
      return <Line icon="error">{l10n.t('This part of the conversation cannot be shown.')}</Line>;
    switch (row.kind) {
      case 'reply':
        return <ReplyView reply={row} nested={nested} />;
      case 'stretch':
        return <StretchView rows={row.rows} nested={nested} />;
      case 'thread':
        return <ThreadView thread={row} />;
      case 'call':
        return <CallView call={row} />;
      case 'end':
        return <EndingView {...row} last={row.last && !partial} />;
      case 'entry':
        return <EntryView entry={row.entry} index={row.index} nested={nested} />;
    }
  };
  return <div class={`row ${row.kind}`}>{content()}</div>;
});

function StretchView({ rows, nested }: { rows: Row[]; nested: boolean }): VNode {
  const [isOpen, setOpen] = useState(false);
  const running = useContext(LiveCalls);
  const calls = rows.filter((row) => row.kind === 'call');
  const isAlone = calls.length === 1;
  const needsSeeing = (row: Row) =>
    row.kind === 'call' && (row.result ? row.result.status !== 'ok' : row.key in running);
  const shown = isOpen || isAlone ? rows : rows.filter(needsSeeing);
  return (
    <>
      {!isAlone && (
        <details open={isOpen}>
          <Summary isOpen={isOpen} setOpen={setOpen}>
            <Icon name="search" />
            <span class="subject">{describeStretch(calls)}</span>
          </Summary>
        </details>
      )}
      {shown.length > 0 && (
        // A call that the user has opened stays in view when others join it.
        <div class={isAlone ? undefined : 'folded'} onClick={() => setOpen(isOpen || isAlone)}>
          {shown.map((row) => (
            <RowView key={row.key} row={row} nested={nested} />
          ))}
        </div>
      )}
    </>
  );
}

function ReplyView({ reply, nested }: { reply: ReplyRow; nested: boolean }): VNode {
  const { index, text, thinking, calls, retry, silentSince } = reply;
  const isSilent = silentSince !== undefined;
  const waiting = index === undefined && !text.trim() && !isSilent;
  return (
    <>
      {thinking !== '' && (
        <Fold
          summary={
            <>
              <Icon name={waiting ? 'loading' : 'thinking'} />
              {l10n.t('Thinking')}
            </>
          }
        >
          <div class="thinking" dir="auto">
            <LongText text={thinking} />
          </div>
        </Fold>
      )}
      {retry && !isSilent && <Retrying {...retry} />}
      {waiting && !thinking && !retry && <Line icon="loading">{l10n.t('Working…')}</Line>}
      {text.trim() && <Prose text={text} />}
      {isSilent && <Silence since={silentSince} />}
      {index !== undefined && calls.length === 0 && (
        <div class="actions">
          <CopyButton text={text} />
          <Button
            label={l10n.t('Save as Markdown')}
            icon="save"
            does={{ type: 'saveMarkdown', text }}
          />
          {!nested && (
            <Button label={l10n.t('Fork from Here')} icon="fork" does={{ type: 'fork', index }} />
          )}
          <InspectButton index={index} />
        </div>
      )}
    </>
  );
}

function Retrying({ attempt, until, cause }: NonNullable<ReplyRow['retry']>): VNode {
  const countdown = (now: number) =>
    now < until
      ? l10n.t('Retry {0} in {1}', attempt, formatDuration(until - now))
      : l10n.t('Retry {0} under way…', attempt);
  return (
    <Line icon="warning">
      <Clock key={until} text={countdown} /> · {cause}
    </Line>
  );
}

function ThreadView({ thread }: { thread: ThreadRow }): VNode {
  const { key, agent, task, rows, outcome } = thread;
  const calls = rows.flatMap((row) => (row.kind === 'reply' ? row.calls : []));
  const latest = calls.at(-1)?.title;
  const summary = (
    <>
      {outcome === undefined ? (
        <Icon name="loading" label={l10n.t('Running')} />
      ) : outcome === 'done' ? (
        <Icon name="agent" label={l10n.t('Done')} />
      ) : (
        <Icon name="circleSlash" label={l10n.t('Unfinished')} />
      )}
      <span class="verb">{agent ? formatAgentName(agent) : l10n.t('Subagent')}</span>
      <span class="subject" title={task}>
        {!outcome && latest ? `${latest.label} ${latest.subject}` : task}
      </span>
    </>
  );
  return (
    <Fold summary={summary}>
      <Rows rows={rows} thread={key} />
    </Fold>
  );
}
