import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { PreviewLine } from '../../citations/types';
import { post, useHost } from '../host';

const DELAY_MS = 250;
const GAP = 4;

/** The cited lines, beside the link that the pointer or the focus is on. */
export function Preview({ citation, anchor }: { citation: string; anchor: Element }): VNode | null {
  const element = useRef<HTMLSpanElement>(null);
  const [lines, setLines] = useState<PreviewLine[]>([]);
  useHost((message) => {
    if (message.type === 'citationPreview' && message.citation === citation)
      setLines(message.lines);
  });
  useEffect(() => {
    const timer = setTimeout(() => post({ type: 'previewCitation', citation }), DELAY_MS);
    return () => clearTimeout(timer);
  }, [citation]);
  useLayoutEffect(() => {
    const box = element.current;
    if (!box) return;
    // As a popover it is above everything, and no scrolling table or card can clip it.
    box.showPopover();
    const { top, bottom } = anchor.getBoundingClientRect();
    const above = top - GAP - box.offsetHeight;
    box.style.top = `${above >= 0 ? above : bottom + GAP}px`;
  }, [lines]);

  if (lines.length === 0) return null;
  const indent = Math.min(...lines.map(({ text }) => text.search(/\S/)).filter((at) => at >= 0));
  return (
    <span ref={element} class="cited-lines" role="tooltip" popover="manual">
      <span class="where">{citation}</span>
      {lines.map(({ number, text, isCited }) => (
        <span class={isCited ? 'cited' : undefined} data-line={number}>
          {text.slice(indent)}
        </span>
      ))}
    </span>
  );
}
