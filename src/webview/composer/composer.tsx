import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { StoredDraft } from '../../protocol';
import { post, saveState } from '../host';
import type { Dispatch, PanelState } from '../state';
import { Button, focusInput, Line } from '../ui/controls';
import { onKeys } from '../ui/keys';
import { Chips } from './chips';
import { joinTexts, type DraftState } from './draft';
import { useTransfers } from './paste-and-drop';
import { Footer, Pickers } from './pickers';
import { useSuggestions } from './suggestions';
import './composer.css';

const SAVE_DELAY_MS = 250;

type ComposerProps = { dispatch: Dispatch } & Pick<
  PanelState,
  'status' | 'draft' | 'offers' | 'said' | 'history' | 'focusRequests'
>;

export function Composer(props: ComposerProps): VNode {
  const { status, draft, offers, said, history, focusRequests, dispatch } = props;
  const { text, attachments, sending, error } = draft;
  const field = useRef<HTMLTextAreaElement>(null);
  const save = useSavedDraft(draft);
  const suggestions = useSuggestions(field, text, status?.slashes ?? [], dispatch);
  const onPaste = useTransfers(status?.model, dispatch);

  // Focus waits for the redraw, because the input is inert under the history page.
  useLayoutEffect(() => void (focusRequests && focusInput()), [focusRequests]);
  useLayoutEffect(() => void (!history && document.hasFocus() && focusInput()), [history]);

  const sendable = (text.trim() !== '' || attachments.length > 0) && !status?.elsewhere;
  const send = () => {
    if (!sendable || sending) return;
    save();
    post({ type: 'send', draft: { text, attachments } });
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
      {error && (
        <div role="alert" class="outcome failed">
          <Line icon="error">{error}</Line>
        </div>
      )}
      <div class="box">
        {suggestions.list}
        <Chips attachments={attachments} offers={offers} dispatch={dispatch} />
        <textarea
          id="message"
          ref={field}
          rows={2}
          aria-label={l10n.t('Message')}
          placeholder={
            status?.running ? l10n.t('Queue a follow-up') : l10n.t('Ask, or type @ or /')
          }
          value={text}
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

/**
 * Gives the host each revision at once, since hiding the panel ends the page without warning. Only
 * one with bulky chips waits for a pause in typing, or for a call of the function returned.
 */
function useSavedDraft({
  text,
  attachments,
  revision,
  saved,
  base,
  rescued,
}: DraftState): () => void {
  const unposted = useRef<Required<StoredDraft>>(undefined);
  const save = () => {
    if (unposted.current) post({ type: 'draft', draft: unposted.current });
    unposted.current = undefined;
  };
  const isSaved = !revision || revision.number === saved;
  useLayoutEffect(() => {
    unposted.current = isSaved ? undefined : { text, attachments, revision };
    if (!attachments.some(({ kind }) => kind === 'image' || kind === 'paste')) return save();
    const timer = setTimeout(save, SAVE_DELAY_MS);
    return () => clearTimeout(timer);
  }, [revision]);
  // The host may be hung, dead or disconnected while the user types on.
  useLayoutEffect(() => {
    if (revision) saveState({ unsaved: isSaved ? '' : text, revision, base });
    else if (text) saveState({ unsaved: joinTexts(rescued?.text ?? '', text), revision, base });
  }, [revision, isSaved, text]);
  useLayoutEffect(() => {
    for (const leaving of ['blur', 'pagehide', 'visibilitychange'])
      addEventListener(leaving, save, true);
  }, []);
  return save;
}
