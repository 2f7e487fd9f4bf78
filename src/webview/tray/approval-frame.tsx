import * as l10n from '@vscode/l10n';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { UserAnswer } from '../../protocol';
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
  /** For buttons that should say more than Allow and Deny. */
  allowLabel?: string;
  denyLabel?: string;
  /** The paths that a yes leaves out. */
  except?: string[];
  children: ComponentChildren;
}

/** It never takes focus. What it asks about scrolls, so that the buttons stay in view. */
export function ApprovalFrame(props: FrameProps): VNode {
  const { id, title, waiting, foreign, warning, takesReason = true, except, children } = props;
  const { allowLabel = l10n.t('Allow'), denyLabel = l10n.t('Deny') } = props;
  const [reason, setReason] = useTypedReply(id);
  const deny = answerWith(id, { allow: false, reason: reason.trim() || undefined });
  const yes = {
    allow: true,
    ...(except?.length && { except, reason: reason.trim() || undefined }),
  } as const;
  const always = !warning && props.always;
  return (
    <div class="approval" role="group" aria-labelledby="question">
      <div class="heading">
        <Icon name="shield" />
        <strong id="question">{title}</strong>
        {waiting > 0 && <span class="aside">{l10n.t('{0} more waiting', waiting)}</span>}
      </div>
      <div class="scrolling" tabIndex={0}>
        {foreign && <p class="reasons">{l10n.t('Another conversation is asking.')}</p>}
        {warning && (
          <div class="caution">
            <Line icon="warning">{warning}</Line>
          </div>
        )}
        {children}
      </div>
      {takesReason && (
        <input
          aria-label={l10n.t('Reason, if you deny (optional)')}
          placeholder={l10n.t('Reason, if you deny')}
          value={reason}
          onInput={(event) => setReason(event.currentTarget.value)}
          onKeyDown={onKeys({ Enter: () => reason.trim() && deny() })}
        />
      )}
      <div class="buttons">
        <Button label={allowLabel} look="primary" does={answerWith(id, yes)} />
        <Button label={denyLabel} look="secondary" does={deny} />
        {always && <Button label={always} does={answerWith(id, { ...yes, always: true })} />}
      </div>
    </div>
  );
}

/** What is typed on a question's card, which outlasts hiding the panel. */
export function useTypedReply(id: string): [string, (text: string) => void] {
  const typed = readSavedState().reason;
  const [text, setText] = useState(typed?.question === id ? typed.text : '');
  const type = (next: string) => {
    setText(next);
    saveState({ reason: { question: id, text: next } });
  };
  return [text, type];
}

export function answerWith(id: string, answer: UserAnswer): (event?: MouseEvent) => void {
  return (event) => {
    // The second half of a double click would land on the next question.
    if (event && event.detail > 1) return;
    post({ type: 'answer', id, answer });
    focusInput();
  };
}

/** Text that is being approved, with nothing in it hidden or reordered. */
export function Verbatim({ text }: { text: string }): VNode {
  return (
    <pre class="whole">
      <Revealed text={text} />
    </pre>
  );
}
