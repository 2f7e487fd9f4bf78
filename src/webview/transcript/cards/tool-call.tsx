import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useContext, useRef } from 'preact/hooks';
import type { ToolDetails, ToolResult } from '../../../protocol';
import { Button, Clock, Fold, Icon, type IconName } from '../../ui/controls';
import { formatDuration } from '../../ui/labels';
import { CurrentStatus, LiveCalls } from '../contexts';
import type { CallRow } from '../rows';
import { drawPlainCard, type Card, type CardProps } from './card';
import { drawCommandCard } from './command';
import { drawEditCard } from './edit';
import { drawAnswerCard, drawTasksCard } from './question';

function describeState(
  state: ToolResult['status'] | 'running' | 'pending' | 'asking',
  own: IconName,
) {
  const states = {
    pending: ['circleLarge', l10n.t('Waiting')],
    asking: ['shield', l10n.t('Waiting for you')],
    running: ['loading', l10n.t('Running')],
    ok: [own, l10n.t('Done')],
    error: ['error', l10n.t('Failed')],
    denied: ['circleSlash', l10n.t('Denied')],
    stopped: ['circleSlash', l10n.t('Unfinished')],
    unknown: ['warning', l10n.t('Outcome unknown')],
  } as const;
  return states[state];
}

export function InspectButton({ index }: { index: number }): VNode {
  return (
    <Button label={l10n.t('Inspect Request')} icon="inspect" does={{ type: 'inspect', index }} />
  );
}

export function CallView(props: { call: CallRow }): VNode {
  const { key, call, title, result, replyIndex } = props.call;
  const running = useContext(LiveCalls)[key];
  const details = result?.details as ToolDetails | undefined;
  const { label: verb = l10n.t('Tool result'), subject = '' } = title ?? {};
  const asking = useContext(CurrentStatus)?.questions.some(({ callId }) => callId === call?.id);
  const state = result?.status ?? (!running ? 'pending' : asking ? 'asking' : 'running');
  // The time that the user takes to decide is not the tool's.
  const start = useRef({ asking, at: 0 }).current;
  if (start.asking && !asking) start.at = Date.now();
  start.asking = asking;
  const elapsed = (now: number) => formatDuration(now - Math.max(running!.since, start.at));
  const [icon, label] = describeState(state, title?.icon ?? 'tools');
  const failure = result && result.status !== 'ok' ? label : undefined;
  const card = chooseCard(details, { call, title, result, failure, output: running?.output });
  const summary = (
    <>
      <Icon name={icon} label={label} />
      <span class="verb">{verb}</span>
      {subject && (
        <span class={title?.subjectIsPath ? 'subject tailed' : 'subject'} title={subject}>
          <bdi dir="ltr">{subject}</bdi>
        </span>
      )}
      <span class="aside">
        {running && (asking ? <span class="optional">{label}</span> : <Clock text={elapsed} />)}
        {card.figures}
      </span>
    </>
  );
  return (
    <Fold summary={summary} open={Boolean(running?.output)}>
      {card.body}
      {result && (
        <div class="actions">
          {title?.looksAt === 'file' && result.status === 'ok' && (
            <Button
              label={l10n.t('Open File')}
              icon="link"
              does={{ type: 'open', citation: subject }}
            />
          )}
          {replyIndex !== undefined && <InspectButton index={replyIndex} />}
          {card.actions}
        </div>
      )}
    </Fold>
  );
}

function chooseCard(details: ToolDetails | undefined, props: CardProps): Card {
  switch (details?.kind) {
    case 'edit':
      return drawEditCard(details);
    case 'command':
      return drawCommandCard(details, props);
    case 'note':
      return {
        ...drawPlainCard(props),
        actions: (
          <Button label={l10n.t('Edit Notes')} does={{ type: 'command', name: 'editNotes' }} />
        ),
      };
    case 'denial':
      return drawPlainCard(props);
    case 'answer':
      return drawAnswerCard(details);
    case 'tasks':
      return drawTasksCard(details);
    case 'search':
      return { ...drawPlainCard(props), figures: describeMatches(details) };
    default:
      // Another extension's tool may store details of a kind of its own.
      details satisfies undefined;
      return drawPlainCard(props);
  }
}

function describeMatches({ matches, more }: ToolDetails & { kind: 'search' }): string {
  if (matches === 0) return l10n.t('No matches');
  if (matches === 1 && !more) return l10n.t('1 match');
  return l10n.t('{0} matches', matches.toLocaleString() + (more ? '+' : ''));
}
