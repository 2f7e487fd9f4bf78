import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { onKeys } from './keys';

interface InlineEditorProps {
  label: string;
  text: string;
  /** Called once, with the new text if there is any. */
  done: (edited?: string) => void;
  /** If set, leaving the field calls this with the new text, and the field stays open. */
  save?: (edited: string) => void;
}

/** Enter or leaving the field accepts, and Escape cancels. Both keys hand focus back. */
export function InlineEditor({ label, text, done, save }: InlineEditorProps): VNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const opener = useRef(document.activeElement as HTMLElement | null);
  const finished = useRef(false);
  useLayoutEffect(() => {
    field.current!.value = text;
    field.current!.focus();
    field.current!.select();
  }, []);

  const finish = (edited?: string) => {
    if (!finished.current) done(edited === text ? undefined : edited);
    finished.current = true;
  };
  const accept = () => finish(field.current?.value.trim() || undefined);
  const onBlur = () => {
    const edited = field.current?.value.trim();
    if (!save) accept();
    else if (edited && edited !== text && !finished.current) save(edited);
  };
  const leaving = (action: () => void) => () => {
    action();
    opener.current?.focus();
  };
  return (
    <textarea
      ref={field}
      class="inline"
      rows={1}
      aria-label={label}
      onBlur={onBlur}
      onKeyDown={onKeys({ Enter: leaving(accept), Escape: leaving(finish) })}
    />
  );
}
