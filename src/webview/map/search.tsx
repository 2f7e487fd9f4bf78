import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Diagram } from '../../protocol/diagram';
import { onKeys } from '../ui/keys';
import { getName, getParent } from './drawing/boxes';
import { useSymbols } from './host';

const MAX_FILES = 8;
const MAX_RESULTS = 14;

/** Finds files by their path and symbols by their name, on every level. */
export function Search({
  diagram,
  reveal,
}: {
  diagram: Diagram;
  reveal: (path: string) => void;
}): VNode {
  const [typed, setTyped] = useState('');
  const [at, setAt] = useState(0);
  const text = typed.trim().toLowerCase().replaceAll('\\', '/');
  const symbols = useSymbols(text ? { text } : undefined, diagram);
  const isInName = (path: string) => Number(getName(path).toLowerCase().includes(text));
  const results = [
    ...(text ? diagram.files : [])
      .filter(({ path }) => path.toLowerCase().includes(text))
      .sort((a, b) => isInName(b.path) - isInName(a.path))
      .slice(0, MAX_FILES)
      .map(({ path }) => ({ path, name: getName(path), note: getParent(path) })),
    ...symbols.map(({ path, name, line }) => ({ path, name, note: `${path}:${line}` })),
  ].slice(0, MAX_RESULTS);

  const type = (value: string) => {
    setTyped(value);
    setAt(0);
  };
  const choose = (index: number) => {
    const result = results[index];
    if (!result) return;
    type('');
    reveal(result.path);
  };
  const step = (by: number) => () => setAt((at + by + results.length) % (results.length || 1));
  return (
    <div class="map-search">
      <input
        id="search"
        role="combobox"
        aria-label={l10n.t('Find a file or symbol')}
        placeholder={l10n.t('Find a file or symbol')}
        aria-expanded={!!text}
        aria-controls="results"
        aria-activedescendant={results[at] && `result-${at}`}
        autocomplete="off"
        spellcheck={false}
        value={typed}
        onInput={({ currentTarget }) => type(currentTarget.value)}
        onKeyDown={onKeys({
          ArrowDown: step(1),
          ArrowUp: step(-1),
          Enter: () => choose(at),
          Escape: () => type(''),
        })}
      />
      {text && (
        <div class="results" onMouseDown={(event) => event.preventDefault()}>
          <ul id="results" role="listbox" aria-label={l10n.t('Find a file or symbol')}>
            {results.map(({ name, note }, i) => (
              <li
                id={`result-${i}`}
                role="option"
                class="map-row"
                aria-selected={i === at}
                onClick={() => choose(i)}
              >
                <span class="name">
                  {name} <span class="note">{note}</span>
                </span>
              </li>
            ))}
          </ul>
          {results.length === 0 && <p role="status">{l10n.t('Nothing matches.')}</p>}
        </div>
      )}
    </div>
  );
}
