import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Draft } from '../../protocol';
import { keep, kept, post, useHost } from '../host';

const SAVE_DELAY_MS = 250;

/**
 * Gives the host each draft at once, since hiding the panel ends the page without warning. Only one
 * with bulky chips waits for a pause in typing, or for a call of the function returned.
 */
export function useSavedDraft(draft: Draft, restored?: Draft): () => void {
  useTextKeptUntilSaved(draft === restored ? '' : draft.text);
  const unsaved = useRef<Draft>(undefined);
  const save = () => {
    if (unsaved.current) post({ type: 'draft', draft: unsaved.current });
    unsaved.current = undefined;
  };
  useLayoutEffect(() => {
    // Until the stored draft has arrived, saving would overwrite it.
    unsaved.current = restored && draft !== restored ? draft : undefined;
    if (!draft.attachments.some(({ kind }) => kind === 'image' || kind === 'paste')) return save();
    const timer = setTimeout(save, SAVE_DELAY_MS);
    return () => clearTimeout(timer);
  }, [draft]);
  useLayoutEffect(() => {
    for (const leaving of ['blur', 'pagehide', 'visibilitychange'])
      addEventListener(leaving, save, true);
  }, []);
  return save;
}

/** The host may be hung, dead or disconnected while the user types on. */
function useTextKeptUntilSaved(text: string): void {
  useLayoutEffect(() => {
    if (text !== (kept().unsaved ?? '')) keep({ unsaved: text });
  }, [text]);
  useHost((message) => {
    if (message.type === 'draftSaved' && message.text === kept().unsaved) keep({ unsaved: '' });
  });
}
