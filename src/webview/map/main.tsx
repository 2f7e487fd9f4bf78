import * as l10n from '@vscode/l10n';
import { render, type VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Diagram, ToDiagram } from '../../protocol/diagram';
import '../ui/base.css';
// After the base styles, so that the page's own come later.
import './explorer.css';
import { Explorer } from './explorer';
import { listen, post } from './host';
import { describeGaps } from './gaps';

type Loading = Extract<ToDiagram, { type: 'progress' | 'stopped' }>;

function Page(): VNode {
  const [diagram, setDiagram] = useState<Diagram>();
  const [loading, setLoading] = useState<Loading | undefined>({
    type: 'progress',
    done: 0,
    total: 0,
  });
  useLayoutEffect(() => {
    post({ type: 'load' });
    return listen((message) => {
      if (message.type === 'diagram') {
        setDiagram(message.diagram);
        setLoading(undefined);
      } else if (message.type === 'progress' || message.type === 'stopped') setLoading(message);
    });
  }, []);

  const retry = () => {
    setLoading({ type: 'progress', done: 0, total: 0 });
    post({ type: 'load' });
  };
  const gaps = diagram && describeGaps(diagram);
  return (
    <div class="map-page">
      {diagram && diagram.files.length > 0 && <Explorer diagram={diagram} />}
      {diagram?.files.length === 0 && (
        <p class="map-notice">
          {l10n.t(
            'There is nothing to draw. The map reads TypeScript, JavaScript, Python, Go, Rust, Java, C, C++ and C#, and leaves out ignored and secret files.',
          )}
        </p>
      )}
      {gaps && <p class="map-notice">{gaps}</p>}
      {loading && <Progress loading={loading} retry={retry} />}
    </div>
  );
}

function Progress({ loading, retry }: { loading: Loading; retry: () => void }): VNode {
  if (loading.type === 'stopped') {
    return (
      <div class="map-notice" role="alert">
        {loading.error ?? l10n.t('Mapping was cancelled.')}
        <button type="button" class="secondary" onClick={retry}>
          {l10n.t('Retry')}
        </button>
      </div>
    );
  }
  const { done, total } = loading;
  return (
    <div class="map-notice">
      <progress
        aria-label={l10n.t('Reading the code')}
        {...(total > 0 && { value: done, max: total })}
      />
      {total > 0 ? l10n.t('{0} of {1} files', done, total) : l10n.t('Reading the code')}
      <button type="button" class="secondary" onClick={() => post({ type: 'cancel' })}>
        {l10n.t('Cancel')}
      </button>
    </div>
  );
}

const root = document.getElementById('root')!;
if (root.dataset.l10n) l10n.config({ contents: root.dataset.l10n });
render(<Page />, root);
