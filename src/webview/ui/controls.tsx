import * as l10n from '@vscode/l10n';
import { Component, type ComponentChildren, type FunctionComponent, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { revealInvisible } from '../../common/invisible';
import type { FromPanel } from '../../protocol';
import { post } from '../host';
import * as icons from './icons';

const COPIED_MS = 1500;

export type IconName = keyof typeof icons;

/** Draws a component again only when one of its props is a different value. */
export function memo<P extends object>(View: FunctionComponent<P>): FunctionComponent<P> {
  class Memo extends Component<P> {
    override shouldComponentUpdate = (next: P) =>
      (Object.keys(next) as (keyof P)[]).some((key) => next[key] !== this.props[key]);
    render = () => <View {...this.props} />;
  }
  return (props) => <Memo {...props} />;
}

export function Icon({ name, label }: { name: IconName; label?: string }): VNode {
  return (
    <span
      class={`icon icon-${name}`}
      {...(label ? { role: 'img', 'aria-label': label, title: label } : { 'aria-hidden': true })}
      dangerouslySetInnerHTML={{ __html: icons[name] }}
    />
  );
}

interface ButtonProps {
  label: string;
  /** Shown in place of the label. */
  icon?: IconName;
  look?: 'primary' | 'secondary' | 'quiet';
  disabled?: boolean;
  /** A message for the host, or a handler. */
  does: FromPanel | ((event: MouseEvent) => void);
}

export function Button({ label, icon, look = 'quiet', disabled, does }: ButtonProps): VNode {
  return (
    <button
      type="button"
      class={icon ? `${look} square` : look}
      {...(icon && { 'aria-label': label, title: label })}
      disabled={disabled}
      onClick={typeof does === 'function' ? does : () => post(does)}
    >
      {icon ? <Icon name={icon} /> : label}
    </button>
  );
}

export function CopyButton({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState(false);
  const copy = () => {
    post({ type: 'copy', text });
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  };
  return <Button label={l10n.t('Copy')} icon={copied ? 'check' : 'copy'} does={copy} />;
}

interface FoldProps {
  summary: ComponentChildren;
  /** Whether it is open until the user says otherwise. */
  open?: boolean;
  children: ComponentChildren;
}

/** Its content is in the DOM only while it is open. */
export function Fold({ summary, open = false, children }: FoldProps): VNode {
  const [chosen, choose] = useState<boolean>();
  const shown = chosen ?? open;
  return (
    <details open={shown}>
      <Summary isOpen={shown} setOpen={choose}>
        {summary}
      </Summary>
      {shown && <div class="folded">{children}</div>}
    </details>
  );
}

interface SummaryProps {
  isOpen: boolean;
  setOpen: (isOpen: boolean) => void;
  children: ComponentChildren;
}

export function Summary({ isOpen, setOpen, children }: SummaryProps): VNode {
  const toggle = (event: Event) => {
    event.preventDefault();
    setOpen(!isOpen);
  };
  return (
    <summary onClick={toggle}>
      {children}
      <Icon name={isOpen ? 'chevronDown' : 'chevronRight'} />
    </summary>
  );
}

export function Line({ icon, children }: { icon: IconName; children: ComponentChildren }): VNode {
  return (
    <div class="line">
      <Icon name={icon} />
      <span>{children}</span>
    </div>
  );
}

/** It takes focus so that the keyboard can scroll it. */
export function Output({ children }: { children: ComponentChildren }): VNode {
  return (
    <pre class="output" tabIndex={0}>
      <span>{children}</span>
    </pre>
  );
}

export function Revealed({ text }: { text: string }): VNode {
  return <>{revealInvisible(text).map((part, i) => (i % 2 ? <mark>{part}</mark> : part))}</>;
}

/** Redraws its text each second, and only while it is on the page. */
export function Clock({ text }: { text: (now: number) => string }): VNode {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return <>{text(now)}</>;
}

export function focusInput(): void {
  document.getElementById('message')?.focus();
}
