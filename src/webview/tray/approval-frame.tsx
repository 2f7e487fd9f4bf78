import * as l10n from '@vscode/l10n';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Answer } from '../../protocol';
import { post, readSavedState, saveState } from '../host';
import { Button, focusInput, Icon, Line, Revealed } from '../ui/controls';
import { onKeys } from '../ui/keys';

export interface ApprovalProps {
  id: string;
  title: string;
  /** How many more come after this one. */
  waiting: number;
  /** It comes from a run that is going on out of sight. */
  foreign: boolean;
}

interface FrameProps extends ApprovalProps {
  warning?: string;
  /** The label of the answer that also holds for later calls. Never offered with a warning. */
  always?: string | false;
  /** Whether a denial can carry a reason for the model. */
  takesReason?: boolean;
  children: ComponentChildren;
}

/** It never takes focus. The buttons come last, so that nothing is approved unseen. */
export function ApprovalFrame(props: FrameProps): VNode {
  const { id, title, waiting, foreign, warning, takesReason = true, children } = props;
  const typed = readSavedState().reason;
  const [reason, setReason] = useState(typed?.question === id ? typed.text : '');
  const type = (text: string) => {
    setReason(text);
    saveState({ reason: { question: id, text } });
  };
  const answering = (answer: Answer) => (event?: MouseEvent) => {
    // The second half of a double click would land on the next question.
    if (event && event.detail > 1) return;
    post({ type: 'answer', id, answer });
    focusInput();
  };
  const deny = answering({ allow: false, reason: reason.trim() || undefined });
  const always = !warning && props.always;
  return (
    <div class="approval" role="group" aria-labelledby="question">
      <div class="heading">
        <Icon name="shield" />
        <strong id="question">{title}</strong>
        {waiting > 0 && <span class="aside">{l10n.t('{0} more waiting', waiting)}</span>}
      </div>
      {foreign && <p class="reasons">{l10n.t('Another conversation is asking.')}</p>}
      {warning && (
        <div class="caution">
          <Line icon="warning">{warning}</Line>
        </div>
      )}
      {children}
      {takesReason && (
        <input
          aria-label={l10n.t('Reason, if you deny (optional)')}
          placeholder={l10n.t('Reason, if you deny')}
          value={reason}
          onInput={(event) => type(event.currentTarget.value)}
          onKeyDown={onKeys({ Enter: () => reason.trim() && deny() })}
        />
      )}
      <div class="buttons">
        <Button label={l10n.t('Allow')} look="primary" does={answering({ allow: true })} />
        <Button label={l10n.t('Deny')} look="secondary" does={deny} />
        {always && <Button label={always} does={answering({ allow: true, always: true })} />}
      </div>
    </div>
  );
}

/** Text that is being approved, with nothing in it hidden or reordered. */
export function Verbatim({ text }: { text: string }): VNode {
  return (
    <pre class="whole">
      <Revealed text={text} />
    </pre>
  );
}
