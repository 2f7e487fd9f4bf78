import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type Temml from 'temml';
import { memo } from '../ui/controls';
import 'temml/dist/Temml-Local.css';

/** In em and in points, so that no formula can cover the panel. */
const MAX_SIZE: [number, number] = [20, 200];

const MAX_TEX_CHARS = 4000;

let temml: typeof Temml | undefined;

interface FormulaProps {
  tex: string;
  /** As it was written. It is shown until the formula is, and if that does not parse. */
  source: string;
  display: boolean;
}

export const Formula = memo(({ tex, source, display }: FormulaProps) => {
  const target = useRef<HTMLSpanElement>(null);
  const [isLoaded, setLoaded] = useState(temml !== undefined);
  useLayoutEffect(() => {
    const shown = temml && typeset(temml, tex, display);
    target.current!.replaceChildren(shown ?? source);
    target.current!.classList.toggle('source', !shown);
    if (temml) return;
    void import('temml').then((loaded) => {
      temml = loaded.default;
      setLoaded(true);
    });
  }, [tex, source, display, isLoaded]);
  // A wide one scrolls, so the keyboard must reach it.
  return (
    <span ref={target} class="formula" {...(display && { 'data-display': '', tabIndex: 0 })} />
  );
});

function typeset({ render }: typeof Temml, tex: string, displayMode: boolean): Node | undefined {
  if (tex.length > MAX_TEX_CHARS) return undefined;
  const holder = document.createElement('span');
  try {
    render(tex, holder, { displayMode, throwOnError: true, trust: false, maxSize: MAX_SIZE });
  } catch {
    return undefined;
  }
  // `\ref` and `\label` need no trust, and would put links and ids into the page.
  return holder.querySelector('a, [href], [id]') ? undefined : holder;
}
