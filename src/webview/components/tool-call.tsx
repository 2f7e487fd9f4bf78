import * as l10n from '@vscode/l10n';
import type { ComponentChildren, VNode } from 'preact';
import { useContext, useRef } from 'preact/hooks';
import type { ToolCall, ToolDetails, ToolResult } from '../../protocol';
import { duration } from '../labels';
import type { Call } from '../rows';
import { CurrentStatus, LiveCalls } from './contexts';
import { Button, Clock, Fold, Icon, Line, Output, type IconName } from './controls';
import { Diff, LineCounts } from './diff';

/** The fields that say most about a call, in order of preference. */
const SUBJECTS = ['command', 'pattern', 'query', 'note', 'symbol', 'path', 'task', 'action'];
const MAX_SUBJECT_CHARS = 300;

function inputOf({ input }: ToolCall): Record<string, unknown> | undefined {
  try {
    return { ...(JSON.parse(input || '{}') as object) };
  } catch {
    return undefined;
  }
}

export function titleOf(call: ToolCall): { icon: IconName; words: [string, string] } {
  const known = new Map<string, [IconName, string]>([
    ['read_file', ['file', l10n.t('Read')]],
    ['list_directory', ['folder', l10n.t('List')]],
    ['search', ['search', l10n.t('Search')]],
    ['analyze_code', ['symbol', l10n.t('Analyze')]],
    ['edit_file', ['edit', l10n.t('Edit')]],
    ['write_file', ['edit', l10n.t('Write')]],
    ['run_command', ['terminal', l10n.t('Run')]],
    ['delegate', ['agent', l10n.t('Delegate')]],
    ['recall', ['book', l10n.t('Recall')]],
    ['remember', ['note', l10n.t('Remember')]],
  ]);
  const [icon, verb] = known.get(call.name) ?? ['tools', call.name];
  const input = inputOf(call) ?? {};
  if (call.name === 'run_command' && input.job && !input.command) {
    return { icon, words: [input.stop ? l10n.t('End job') : l10n.t('Check job'), ''] };
  }
  if (call.name === 'analyze_code' && input.action === 'rename') {
    const names = [input.symbol, input.new_name].filter((name) => typeof name === 'string');
    return { icon, words: [l10n.t('Rename'), names.join(' → ').slice(0, MAX_SUBJECT_CHARS)] };
  }
  const subject = SUBJECTS.map((field) => input[field]).find((v) => typeof v === 'string') ?? '';
  const offset = call.name === 'read_file' ? Number(input.offset) : 0;
  const line = offset > 1 ? `:${offset}` : '';
  const scope = call.name === 'search' && typeof input.path === 'string' ? ` · ${input.path}` : '';
  return { icon, words: [verb, (subject + line + scope).slice(0, MAX_SUBJECT_CHARS)] };
}

function stateOf(state: ToolResult['status'] | 'running' | 'pending' | 'asking', own: IconName) {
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

export function CallView(props: { call: Call; actions?: ComponentChildren }): VNode {
  const { key, call, result } = props.call;
  const running = useContext(LiveCalls)[key];
  const details = result?.details as ToolDetails | undefined;
  const title = call && titleOf(call);
  const [verb, subject] = title?.words ?? [l10n.t('Tool result'), ''];
  const asking = useContext(CurrentStatus)?.questions.some(({ callId }) => callId === call?.id);
  const state = result?.status ?? (!running ? 'pending' : asking ? 'asking' : 'running');
  // The time that the user takes to decide is not the tool's.
  const start = useRef({ asking, at: 0 }).current;
  if (start.asking && !asking) start.at = Date.now();
  start.asking = asking;
  const elapsed = (now: number) => duration(now - Math.max(running!.since, start.at));
  const [icon, label] = stateOf(state, title?.icon ?? 'tools');
  const failure = result && result.status !== 'ok' ? label : undefined;
  const summary = (
    <>
      <Icon name={icon} label={label} />
      <span class="verb">{verb}</span>
      <span class="subject" title={subject}>
        {subject}
      </span>
      <span class="aside">
        {running && (asking ? <span class="optional">{label}</span> : <Clock text={elapsed} />)}
        {details ? <Figures details={details} failure={failure} /> : failure}
      </span>
    </>
  );
  return (
    <Fold summary={summary} open={Boolean(running?.output)}>
      {details?.kind === 'edit'
        ? details.files.map((file) => (
            <Diff file={file} open={{ type: 'open', citation: file.path }} />
          ))
        : call && !running?.output && <Input call={call} />}
      {(result ?? running?.output) && (
        <div class={result ? undefined : 'tail'}>
          <Output>{result?.text ?? running?.output}</Output>
        </div>
      )}
      {details?.kind === 'command' && details.changedUnknown && (
        <Line icon="warning">{l10n.t('Loupe could not tell which files this changed.')}</Line>
      )}
      {result && (
        <div class="actions">
          {props.actions}
          {details?.kind === 'note' && (
            <Button label={l10n.t('Edit Notes')} does={{ type: 'command', name: 'editNotes' }} />
          )}
        </div>
      )}
    </Fold>
  );
}

function Input({ call }: { call: ToolCall }): VNode {
  const input = inputOf(call);
  const fields = Object.entries(input ?? {}).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return <Output>{fields.join('\n') || call.input}</Output>;
}

function Figures({ details, failure }: { details: ToolDetails; failure?: string }): VNode | null {
  if (details.kind === 'edit') return <LineCounts files={details.files} />;
  if (details.kind !== 'command') return null;
  const { exitCode, timedOut, durationMs } = details;
  const killed = timedOut ? l10n.t('Timed out') : failure;
  const ending = exitCode === undefined ? killed : l10n.t('exit {0}', exitCode);
  return (
    <>
      {ending && `${ending} · `}
      {duration(durationMs)}
    </>
  );
}
