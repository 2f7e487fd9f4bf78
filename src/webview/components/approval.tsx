import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { revealed } from '../../common/invisible';
import type { Answer, Question } from '../../protocol';
import { keep, kept, post } from '../host';
import { onKeys } from '../keys';
import { titleOf } from '../labels';
import { Button, focusInput, Icon, Line, Revealed } from './controls';
import { Diff } from './diff';

interface ApprovalProps {
  id: string;
  question: Question;
  /** How many more come after this one. */
  waiting: number;
  /** It comes from a run that is going on out of sight. */
  foreign: boolean;
}

/** It never takes focus. The buttons come last, so that nothing is approved unseen. */
export function Approval({ id, question, waiting, foreign }: ApprovalProps): VNode {
  const typed = kept().reason;
  const [reason, setReason] = useState(typed?.question === id ? typed.text : '');
  const type = (text: string) => {
    setReason(text);
    keep({ reason: { question: id, text } });
  };
  const answering = (answer: Answer) => (event?: MouseEvent) => {
    // The second half of a double click would land on the next question.
    if (event && event.detail > 1) return;
    post({ type: 'answer', id, answer });
    focusInput();
  };
  const deny = answering({ allow: false, reason: reason.trim() || undefined });
  const warning = 'warning' in question && question.warning;
  const always = !warning && !(foreign && question.kind === 'edit') && alwaysLabel(question);
  return (
    <div class="approval" role="group" aria-labelledby="question">
      <div class="heading">
        <Icon name="shield" />
        <strong id="question">{titleOf(question)}</strong>
        {waiting > 0 && <span class="aside">{l10n.t('{0} more waiting', waiting)}</span>}
      </div>
      {foreign && <p class="reasons">{l10n.t('Another conversation is asking.')}</p>}
      {warning && (
        <div class="caution">
          <Line icon="warning">{warning}</Line>
        </div>
      )}
      <Subject id={id} question={question} />
      {question.kind !== 'save' && (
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

function alwaysLabel(question: Question): string | false {
  switch (question.kind) {
    case 'edit':
      return l10n.t('Allow edits in this conversation');
    case 'command': {
      const rules = revealed(question.rules.join(', ')).join('');
      return rules !== '' && l10n.t('Always allow {0}', rules);
    }
    case 'tool':
      return l10n.t('Always allow {0}', question.name);
    case 'save':
      return false;
  }
}

function Subject({ id, question }: { id: string; question: Question }): VNode {
  const whole = (text: string) => (
    <pre class="whole">
      <Revealed text={text} />
    </pre>
  );
  switch (question.kind) {
    case 'edit':
      return (
        <>
          {question.files.map((file) => (
            <Diff file={file} open={{ type: 'previewEdit', id, path: file.path }} />
          ))}
        </>
      );
    case 'command':
      return (
        <>
          {whole(question.command)}
          <div class="reasons">
            {[l10n.t('In {0}', question.folder), ...question.reasons].map((text) => (
              <p>
                <Revealed text={text} />
              </p>
            ))}
          </div>
        </>
      );
    case 'save':
      return (
        <>
          {whole(question.paths.join('\n'))}
          <p class="reasons">
            {l10n.t('The command cannot see unsaved changes. If you deny, it runs without them.')}
          </p>
        </>
      );
    case 'tool':
      return whole(question.input);
  }
}
