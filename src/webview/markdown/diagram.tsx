import * as l10n from '@vscode/l10n';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Button, Line, memo } from '../ui/controls';
import { CodeFrame, Source } from './code';
import type { Picture } from './mermaid';

/** A wide diagram shrinks this far to fit, and beyond that it scrolls. */
const MIN_SCALE = 0.75;

export const Diagram = memo(({ text }: { text: string }) => {
  const place = useRef<HTMLDivElement>(null);
  const [picture, setPicture] = useState<Picture | 'failed'>();
  const [wantsSource, setWantsSource] = useState(false);
  useEffect(() => {
    const draw = () =>
      void import('./mermaid')
        .then(({ drawDiagram }) => drawDiagram(text, (place.current?.clientWidth ?? 0) / MIN_SCALE))
        .then(setPicture, () => setPicture('failed'));
    draw();
    // The editor changes its theme by setting variables on the root.
    const observer = new MutationObserver(draw);
    observer.observe(document.documentElement, { attributeFilter: ['style'] });
    return () => observer.disconnect();
  }, [text]);

  const drawn = picture === 'failed' ? undefined : picture;
  const toggle = drawn && (
    <Button
      label={wantsSource ? l10n.t('Show Diagram') : l10n.t('Show Source')}
      icon={wantsSource ? 'map' : 'list'}
      does={() => setWantsSource(!wantsSource)}
    />
  );
  return (
    <div ref={place}>
      <CodeFrame title="mermaid" text={text} action={toggle}>
        {drawn && !wantsSource ? (
          <div class="picture" tabIndex={0}>
            <img
              src={drawn.url}
              alt={l10n.t('Diagram: {0}', text)}
              width={drawn.width}
              height={drawn.height}
              style={{ minWidth: `${drawn.width * MIN_SCALE}px` }}
            />
          </div>
        ) : (
          <Source language="" text={text} />
        )}
        {picture === 'failed' && (
          <Line icon="info">{l10n.t('This diagram could not be drawn.')}</Line>
        )}
      </CodeFrame>
    </div>
  );
});
