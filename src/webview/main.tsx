import * as l10n from '@vscode/l10n';
import { options, render } from 'preact';
import './ui/base.css';
// After the base styles, so that each component's own come later.
import { App } from './app';
import { readSavedState } from './host';
import { initial, reduce } from './state';
import { keepingSelection } from './transcript/selection';

const root = document.getElementById('root')!;
if (root.dataset.l10n) l10n.config({ contents: root.dataset.l10n });
options.debounceRendering = (draw) => queueMicrotask(() => keepingSelection(draw));
const { unsaved: text, revision, base } = readSavedState();
render(
  <App start={text ? reduce(initial, { type: 'rescue', text, revision, base }) : initial} />,
  root,
);
