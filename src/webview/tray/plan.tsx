import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { post } from '../host';
import { Button, focusInput, Icon } from '../ui/controls';
import { onKeys } from '../ui/keys';

/** Stands under a plan until the next run. */
export function Plan({ text }: { text: string }): VNode {
  const [editing, setEditing] = useState(false);
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!field.current) return;
    field.current.value = text;
    field.current.focus();
  }, [editing]);
  const save = () => {
    const edited = field.current?.value.trim();
    if (edited && edited !== text) post({ type: 'editPlan', text: edited });
  };
  const implement = () => {
    save();
    post({ type: 'implement' });
    focusInput();
  };
  const close = () => {
    save();
    setEditing(false);
  };
  return (
    <div class="plan" role="group" aria-label={l10n.t('Plan')}>
      {editing && (
        <textarea
          ref={field}
          aria-label={l10n.t('Plan')}
          onBlur={save}
          onKeyDown={onKeys({ 'Mod+Enter': implement })}
        />
      )}
      <div class="item">
        <Icon name="checklist" />
        <span class="subject">{l10n.t('Plan')}</span>
        <Button
          label={editing ? l10n.t('Done') : l10n.t('Edit Plan')}
          look="secondary"
          does={editing ? close : () => setEditing(true)}
        />
        <Button label={l10n.t('Implement')} look="primary" does={implement} />
      </div>
    </div>
  );
}
