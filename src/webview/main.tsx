import * as l10n from '@vscode/l10n';
import { options, render } from 'preact';
import { App } from './components/app';
import { acceptFormatter } from './formatting';
import { firstMessages } from './host';
import { keepingSelection } from './selection';
import { initial, reduce } from './state';
import './styles/base.css';
import './styles/transcript.css';
import './styles/prose.css';
import './styles/dock.css';
import './styles/pages.css';

const root = document.getElementById('root')!;
if (root.dataset.l10n) l10n.config({ contents: root.dataset.l10n });
options.debounceRendering = (draw) => queueMicrotask(() => keepingSelection(draw));
acceptFormatter();
render(<App start={firstMessages(root).reduce(reduce, initial)} />, root);
