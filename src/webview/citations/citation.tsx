import * as l10n from '@vscode/l10n';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { listen, post } from '../host';
import { onKeys } from '../ui/keys';
import type { Cited } from './citations';

export function Citation({
  cited,
  children,
}: {
  cited: Cited;
  children: ComponentChildren;
}): VNode {
  const { citation, unsure } = cited;
  const [exists, setExists] = useState<boolean>();
  useEffect(() => {
    post({ type: 'checkCitations', citations: [citation] });
    return listen((message) => {
      if (message.type === 'citations' && citation in message.exists)
        setExists(message.exists[citation]);
    });
  }, [citation]);
  if (exists) {
    const open = () => post({ type: 'open', citation });
    return (
      <span role="link" tabIndex={0} onClick={open} onKeyDown={onKeys({ Enter: open })}>
        {children}
      </span>
    );
  }
  const missing = exists === false && !unsure;
  return <span data-missing={missing ? l10n.t('not found') : undefined}>{children}</span>;
}
