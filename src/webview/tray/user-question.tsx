import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { UserQuestion } from '../../protocol';
import { Button, Icon } from '../ui/controls';
import { onKeys } from '../ui/keys';
import { answerWith, useTypedReply, type ApprovalProps } from './approval-frame';

/** Like an approval, it never takes the focus. */
export function UserQuestionCard({
  id,
  foreign,
  question,
}: ApprovalProps & { question: UserQuestion }): VNode {
  const [text, setText] = useTypedReply(id);
  const reply = answerWith(id, { allow: true, text });
  return (
    <div class="approval asking" role="group" aria-labelledby="question">
      <div class="scrolling">
        <div class="heading">
          <Icon name="question" />
          <strong id="question" dir="auto">
            {question.question}
          </strong>
        </div>
        {foreign && <p class="reasons">{l10n.t('Another conversation is asking.')}</p>}
        {question.options.map((option) => (
          <Button
            label={option}
            look="secondary"
            does={answerWith(id, { allow: true, text: option })}
          />
        ))}
      </div>
      <div class="item">
        <input
          aria-label={l10n.t('Your answer')}
          placeholder={
            question.options.length > 0 ? l10n.t('Or type an answer') : l10n.t('Your answer')
          }
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          onKeyDown={onKeys({ Enter: () => text.trim() && reply() })}
        />
        {text.trim() ? (
          <Button label={l10n.t('Answer')} look="primary" does={reply} />
        ) : (
          <Button label={l10n.t('Skip')} does={answerWith(id, { allow: false })} />
        )}
      </div>
    </div>
  );
}
