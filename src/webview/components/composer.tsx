import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Attachment } from '../../protocol';
import { post } from '../host';
import { onKeys } from '../keys';
import type { Dispatch, State } from '../state';
import { Button, focusInput, Icon, Line } from './controls';
import { useTransfers } from './paste-and-drop';
import { Footer, Pickers } from './pickers';
import { useSavedDraft } from './saved-draft';
import { CHIP_ICONS, useSuggestions } from './suggestions';

type ComposerProps = { dispatch: Dispatch } & Pick<
  State,
  'status' | 'draft' | 'restored' | 'sending' | 'inputError' | 'said' | 'history' | 'focusRequests'
>;

export function Composer(props: ComposerProps): VNode {
  const { status, draft, sending, inputError, said, history, focusRequests, dispatch } = props;
  const field = useRef<HTMLTextAreaElement>(null);
  const save = useSavedDraft(draft, props.restored);
  const suggestions = useSuggestions(field, draft.text, status?.slashes ?? [], dispatch);
  const onPaste = useTransfers(status?.model, dispatch);

  // Focus waits for the redraw, because the input is inert under the history page.
  useLayoutEffect(() => void (focusRequests && focusInput()), [focusRequests]);
  useLayoutEffect(() => void (!history && document.hasFocus() && focusInput()), [history]);

  const sendable = (draft.text.trim() !== '' || draft.attachments.length > 0) && !status?.elsewhere;
  const send = () => {
    if (!sendable || sending) return;
    save();
    post({ type: 'send', draft });
    dispatch({ type: 'sending' });
    focusInput();
  };
  /** Steps through earlier messages, but never over text of the user's own. */
  const recall = (step: -1 | 1) => () => {
    const { value, selectionStart } = field.current!;
    const at = value ? said.indexOf(value) : said.length;
    const beyond = step < 0 ? value.slice(0, selectionStart) : value.slice(selectionStart);
    if (at < 0 || at + step < 0 || beyond.includes('\n')) return false;
    return dispatch({ type: 'type', text: said[at + step] ?? '' });
  };
  const stop = () => {
    post({ type: 'stop' });
    focusInput();
  };
  const keys = onKeys({
    Enter: status?.sendKey === 'ctrlEnter' ? undefined : send,
    'Mod+Enter': send,
    ArrowUp: recall(-1),
    ArrowDown: recall(1),
    ...suggestions.keys,
  });

  return (
    <div class="composer">
      {inputError && (
        <div role="alert" class="outcome failed">
          <Line icon="error">{inputError}</Line>
        </div>
      )}
      <div class="box">
        {suggestions.list}
        {draft.attachments.length > 0 && (
          <div class="chips">
            {draft.attachments.map((chip) => (
              <Chip key={chip.id} chip={chip} dispatch={dispatch} />
            ))}
          </div>
        )}
        <textarea
          id="message"
          ref={field}
          rows={2}
          aria-label={l10n.t('Message')}
          placeholder={
            status?.running ? l10n.t('Queue a follow-up') : l10n.t('Ask, or type @ or /')
          }
          value={draft.text}
          onInput={({ currentTarget }) => {
            dispatch({ type: 'type', text: currentTarget.value });
            suggestions.update();
          }}
          onKeyDown={keys}
          onPaste={onPaste}
          {...suggestions.attributes}
        />
        <div class="toolbar">
          <Button label={l10n.t('Add Context')} icon="mention" does={suggestions.startMention} />
          {status && <Pickers status={status} />}
          <span class="spacer" />
          {status?.running && !status.elsewhere && (
            <Button label={l10n.t('Stop')} icon="stop" does={stop} />
          )}
          <Button
            label={l10n.t('Send')}
            icon="arrowUp"
            look="primary"
            disabled={!sendable}
            does={send}
          />
        </div>
      </div>
      {status && <Footer status={status} />}
    </div>
  );
}

function Chip({ chip, dispatch }: { chip: Attachment; dispatch: Dispatch }): VNode {
  const remove = () => {
    dispatch({ type: 'detach', id: chip.id });
    focusInput();
  };
  return (
    <span class="chip">
      {chip.kind === 'image' ? (
        <img src={`data:${chip.mediaType};base64,${chip.base64}`} alt="" />
      ) : (
        <Icon name={CHIP_ICONS[chip.kind]} />
      )}
      <span class="subject" title={chip.label}>
        {chip.label}
      </span>
      <Button label={l10n.t('Remove {0}', chip.label)} icon="close" does={remove} />
    </span>
  );
}
