import * as l10n from '@vscode/l10n';
import { h, type ComponentChild, type ComponentChildren, type VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { listen, post } from '../host';
import { Button, Icon, memo } from '../ui/controls';
import { onKeys } from '../ui/keys';
import { highlight } from './highlight';
import { parse, type MarkdownBlock, type Markup, type ParsedMarkdown } from './markdown';
import './prose.css';

const COPIED_MS = 1500;

export const Prose = memo(({ text }: { text: string }) => {
  const parsed = useRef<ParsedMarkdown>(undefined);
  parsed.current = parse(text, parsed.current);
  return (
    <div class="prose">
      {parsed.current.blocks.map((block) => (
        <BlockView key={block.start} block={block} />
      ))}
    </div>
  );
});

const BlockView = memo(({ block }: { block: MarkdownBlock }) => <>{draw(block.markup)}</>);

function draw(markup: Markup): ComponentChild {
  if (typeof markup === 'string') return markup;
  switch (markup.kind) {
    case 'element': {
      const drawn = h(markup.tag, { ...markup.attributes }, ...markup.children.map(draw));
      return markup.tag === 'table' ? h('div', { class: 'table', tabIndex: 0 }, drawn) : drawn;
    }
    case 'citation':
      return (
        <Citation key={markup.citation} citation={markup.citation} unsure={markup.unsure}>
          {markup.children.map(draw)}
        </Citation>
      );
    case 'code':
      return <Code language={markup.language} text={markup.text.replace(/\n$/, '')} />;
    case 'task':
      return (
        <span class="task" role="img" aria-label={markup.done ? l10n.t('Done') : l10n.t('To do')}>
          {markup.done && <Icon name="check" />}
        </span>
      );
  }
}

const Code = memo(({ language, text }: { language: string; text: string }) => {
  const html = highlight(text, language);
  return (
    <div class="code">
      <div class="bar">
        <span class="subject">{language}</span>
        <CopyButton text={text} />
        <Button label={l10n.t('Insert at Cursor')} icon="insert" does={{ type: 'insert', text }} />
      </div>
      <pre tabIndex={0}>
        {html ? <code dangerouslySetInnerHTML={{ __html: html }} /> : <code>{text}</code>}
      </pre>
    </div>
  );
});

export function CopyButton({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState(false);
  const copy = () => {
    post({ type: 'copy', text });
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  };
  return <Button label={l10n.t('Copy')} icon={copied ? 'check' : 'copy'} does={copy} />;
}

const unchecked = new Set<string>();

/** Citations that appear together are checked in one message. */
function check(citation: string): void {
  if (unchecked.size === 0) {
    queueMicrotask(() => {
      post({ type: 'checkCitations', citations: [...unchecked] });
      unchecked.clear();
    });
  }
  unchecked.add(citation);
}

interface CitationProps {
  citation: string;
  unsure?: boolean;
  children: ComponentChildren;
}

function Citation({ citation, unsure, children }: CitationProps): VNode {
  const [exists, setExists] = useState<boolean>();
  useEffect(() => {
    const stop = listen((message) => {
      if (message.type !== 'citations' || !(citation in message.exists)) return;
      setExists(message.exists[citation]);
      stop();
    });
    check(citation);
    return stop;
  }, []);

  if (exists) {
    const open = () => post({ type: 'open', citation });
    return (
      <span role="link" tabIndex={0} onClick={open} onKeyDown={onKeys({ Enter: open })}>
        {children}
      </span>
    );
  }
  // The note is drawn by CSS, so that copied text stays what the model wrote.
  const missing = exists === false && !unsure;
  return <span data-missing={missing ? l10n.t('not found') : undefined}>{children}</span>;
}
