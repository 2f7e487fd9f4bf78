import * as l10n from '@vscode/l10n';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Verdict } from '../../citations/types';
import { post } from '../host';
import { onKeys } from '../ui/keys';
import type { Cited } from '../../citations/find';
import { Preview } from './preview';
import { requestVerdict } from './verdicts';
import './citation.css';

export function Citation({
  cited,
  children,
}: {
  cited: Cited;
  children: ComponentChildren;
}): VNode {
  const { citation, claim, unsure } = cited;
  const [verdict, setVerdict] = useState<Verdict>();
  // A sentence that is still being written can only clear a citation, so only a mark is reviewed.
  const sentence = verdict?.kind === 'notHere' ? JSON.stringify(claim) : claim?.name;
  useEffect(() => requestVerdict({ citation, claim }, setVerdict), [citation, sentence]);

  switch (verdict?.kind) {
    case undefined:
    case 'ambiguous':
      return <span>{children}</span>;
    case 'notFound':
      return unsure ? (
        <span>{children}</span>
      ) : (
        <Marked mark={l10n.t('not found')}>{children}</Marked>
      );
    case 'holds':
      return <Link target={verdict.target}>{children}</Link>;
    case 'notHere': {
      const { target, instead } = verdict;
      const name = claim?.name ?? '';
      return (
        <>
          <Marked
            mark={l10n.t('not here')}
            title={l10n.t('{0} is not at {1}.', name, target ?? citation)}
          >
            {children}
          </Marked>
          {instead && <Link target={instead} offer={l10n.t('{0} is at {1}', name, instead)} />}
        </>
      );
    }
  }
}

function Marked(props: { mark: string; title?: string; children: ComponentChildren }): VNode {
  return (
    <>
      <span data-missing={props.mark} title={props.title}>
        {props.children}
      </span>
      <span class="mark">{props.mark}</span>
    </>
  );
}

interface LinkProps {
  target: string;
  /** Makes it a button that offers the right place for a wrong citation. */
  offer?: string;
  children?: ComponentChildren;
}

function Link({ target, offer, children }: LinkProps): VNode {
  const element = useRef<HTMLSpanElement>(null);
  const [isPreviewed, setPreviewed] = useState(false);
  const hide = () => setPreviewed(false);
  const open = () => {
    const links = element.current?.closest('.prose')?.querySelectorAll<HTMLElement>('[data-cites]');
    const among = Array.from(links ?? [], ({ dataset }) => dataset.cites ?? '');
    post({ type: 'open', citation: target, among: among.filter((it) => /:\d[\d-]*$/.test(it)) });
    hide();
  };
  return (
    <>
      <span
        ref={element}
        role={offer ? 'button' : 'link'}
        aria-label={offer}
        tabIndex={0}
        data-cites={target}
        onClick={open}
        onKeyDown={onKeys({
          Enter: open,
          ...(offer && { ' ': open }),
          Escape: isPreviewed ? hide : undefined,
        })}
        onMouseEnter={() => setPreviewed(true)}
        onMouseLeave={hide}
        onFocus={() => setPreviewed(true)}
        onBlur={hide}
      >
        {children}
      </span>
      {isPreviewed && element.current && <Preview citation={target} anchor={element.current} />}
    </>
  );
}
