import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { Effort, FromPanel, Status } from '../../protocol';
import { post } from '../host';
import { Button, Icon } from '../ui/controls';
import { describeUsage, formatAgentName, formatCost, formatCount } from '../ui/labels';

interface Choice {
  text: string;
  hint?: string;
  chosen?: boolean;
  message: FromPanel;
}

/** It shows what the host reports, so a choice that the host does not take is not shown as made. */
function Picker({ label, choices }: { label: string; choices: Choice[] }): VNode {
  const chosen = choices.find((choice) => choice.chosen) ?? choices[0]!;
  const choose = (select: HTMLSelectElement) => {
    post(choices[select.selectedIndex]!.message);
    select.value = chosen.text;
  };
  return (
    <span class="picker">
      <select
        aria-label={label}
        title={chosen.hint ?? label}
        value={chosen.text}
        onChange={({ currentTarget }) => choose(currentTarget)}
      >
        {choices.map(({ text, hint }) => (
          <option value={text} title={hint}>
            {text}
          </option>
        ))}
      </select>
      <Icon name="chevronDown" />
    </span>
  );
}

export function Pickers({ status }: { status: Status }): VNode {
  const { mode, agent, model, profiles } = status;
  const modes = [
    ['agent', l10n.t('Agent'), l10n.t('Reads, edits and runs commands')],
    ['plan', l10n.t('Plan'), l10n.t('Only reads, and ends in a plan')],
    ['ask', l10n.t('Ask'), l10n.t('Only reads')],
  ] as const;
  const selectModel: FromPanel = { type: 'command', name: 'selectModel' };
  return (
    <>
      <Picker
        label={l10n.t('Mode')}
        choices={modes.map(([value, text, hint]) => ({
          text,
          hint,
          chosen: value === mode,
          message: { type: 'choose', mode: value, agent },
        }))}
      />
      {model?.isAgents ? (
        <span
          class="agents-model"
          title={l10n.t('The agent {0} names this model.', formatAgentName(agent!))}
        >
          {model.profile}
        </span>
      ) : model ? (
        <Picker
          label={l10n.t('Model')}
          choices={[
            ...[...new Set([...profiles, model.profile])].map((name): Choice => {
              const chosen = name === model.profile;
              const hint = chosen ? model.id : undefined;
              return { text: name, hint, chosen, message: { type: 'chooseProfile', name } };
            }),
            { text: l10n.t('Other Model…'), message: selectModel },
          ]}
        />
      ) : (
        <Button label={l10n.t('No model')} does={selectModel} />
      )}
    </>
  );
}

export function Footer({ status }: { status: Status }): VNode {
  const { mode, agent, model, usage } = status;
  const agents: { name?: string; text?: string; description?: string }[] = [
    { text: l10n.t('General'), description: l10n.t('Takes any task') },
    { name: 'auto', text: l10n.t('Auto'), description: l10n.t('Picks an agent for each task') },
    ...status.agents,
  ];
  // Its file may be gone. Were General shown in its place, General could not be chosen.
  if (!agents.some(({ name }) => name === agent)) agents.push({ name: agent });
  const efforts: [Effort | undefined, string][] = [
    [undefined, l10n.t('Effort: default')],
    ['none', l10n.t('No reasoning')],
    ['low', l10n.t('Low effort')],
    ['medium', l10n.t('Medium effort')],
    ['high', l10n.t('High effort')],
    ['xhigh', l10n.t('Extra high effort')],
    ['max', l10n.t('Maximum effort')],
  ];
  return (
    <div class="toolbar footer">
      <Icon name="agent" />
      <Picker
        label={l10n.t('Agent')}
        choices={agents.map(({ name, text = formatAgentName(name!), description }) => ({
          text,
          hint: description,
          chosen: name === agent,
          message: { type: 'choose', mode, agent: name },
        }))}
      />
      {model && (
        <Picker
          label={l10n.t('Reasoning effort')}
          choices={efforts.map(([effort, text]) => ({
            text,
            chosen: effort === model.effort,
            message: { type: 'chooseEffort', effort },
          }))}
        />
      )}
      <span class="spacer" />
      {usage && usage.input > 0 && formatCost(usage) && (
        <span class="aside cost" title={l10n.t('This conversation: {0}', describeUsage(usage))}>
          {formatCost(usage)}
        </span>
      )}
      {status.context && (
        <Meter {...status.context} usage={usage} disabled={status.compacting || status.elsewhere} />
      )}
    </div>
  );
}

type MeterProps = NonNullable<Status['context']> & Pick<Status, 'usage'> & { disabled: boolean };

function Meter({ used, window, usage, disabled }: MeterProps): VNode {
  const percent = Math.min(100, Math.round((100 * used) / window));
  const label = l10n.t(
    'Compact the context, {0}% full ({1} of {2} tokens)',
    percent,
    formatCount(used),
    formatCount(window),
  );
  return (
    <button
      type="button"
      class="quiet meter"
      aria-label={label}
      title={usage ? `${label}\n${l10n.t('This conversation: {0}', describeUsage(usage))}` : label}
      disabled={disabled}
      onClick={() => post({ type: 'command', name: 'compact' })}
    >
      <svg viewBox="0 0 16 16" aria-hidden>
        <circle cx="8" cy="8" r="6" opacity="0.3" />
        <circle cx="8" cy="8" r="6" pathLength={100} stroke-dasharray={`${percent} 100`} />
      </svg>
      {percent}%
    </button>
  );
}
