import * as l10n from '@vscode/l10n';
import type { ComponentChildren, VNode } from 'preact';
import { Button, CopyButton, memo } from '../ui/controls';
import { highlight } from './highlight';
import { LongText } from './long-text';

export const Code = memo(({ info, text }: { info: string; text: string }) => (
  <CodeFrame
    title={info}
    text={text}
    action={
      <Button label={l10n.t('Insert at Cursor')} icon="insert" does={{ type: 'insert', text }} />
    }
  >
    <Source language={/[\w+#-]*/.exec(info)![0]} text={text} />
  </CodeFrame>
));

interface FrameProps {
  title: string;
  /** What Copy takes. */
  text: string;
  action: ComponentChildren;
  children: ComponentChildren;
}

export function CodeFrame({ title, text, action, children }: FrameProps): VNode {
  return (
    <div class="code" dir="ltr">
      <div class="bar">
        <span class="subject" title={title}>
          {title}
        </span>
        <CopyButton text={text} />
        {action}
      </div>
      {children}
    </div>
  );
}

export function Source({ language, text }: { language: string; text: string }): VNode {
  const html = highlight(text, language);
  return (
    <pre tabIndex={0}>
      {html ? (
        <code dangerouslySetInnerHTML={{ __html: html }} />
      ) : (
        <code>
          <LongText text={text} />
        </code>
      )}
    </pre>
  );
}
