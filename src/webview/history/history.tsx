import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { HistoryItem } from '../../protocol';
import { post, useHost } from '../host';
import { Button, Icon } from '../ui/controls';
import { InlineEditor } from '../ui/inline-editor';
import { onKeys } from '../ui/keys';
import './history.css';

const HISTORY_PAGE_ITEMS = 100;
const UNITS = [
  ['year', 365 * 24 * 60],
  ['month', 30 * 24 * 60],
  ['day', 24 * 60],
  ['hour', 60],
  ['minute', 1],
] as const;

function ago(time: number, format: Intl.RelativeTimeFormat): string {
  const minutes = (Date.now() - time) / 60_000;
  const unit = UNITS.find(([, length]) => minutes >= length);
  return unit ? format.format(-Math.floor(minutes / unit[1]), unit[0]) : l10n.t('just now');
}

interface HistoryProps {
  current?: string;
  running: string[];
  close: () => void;
}

export function History({ current, running, close }: HistoryProps): VNode {
  const page = useRef<HTMLDivElement>(null);
  const [query, setQuery] = useState('');
  const [elsewhere, setElsewhere] = useState(false);
  const [items, setItems] = useState<HistoryItem[]>();
  const [shown, show] = useState(HISTORY_PAGE_ITEMS);
  const format = new Intl.RelativeTimeFormat(document.documentElement.lang || undefined);

  useHost(
    (message) => message.type === 'history' && message.query === query && setItems(message.items),
  );
  useLayoutEffect(() => post({ type: 'searchHistory', query, elsewhere }), [query, elsewhere]);
  const focusSearch = () => page.current!.querySelector('input')!.focus();
  useLayoutEffect(focusSearch, []);

  const rename = (id: string, title: string) => {
    post({ type: 'renameChat', id, title });
    setItems(items?.map((item) => (item.id === id ? { ...item, title } : item)));
  };
  const remove = (id: string) => {
    post({ type: 'deleteChat', id });
    setItems(items?.filter((item) => item.id !== id));
    focusSearch();
  };

  const switchFolders = () => {
    setElsewhere(!elsewhere);
    setItems(undefined);
  };
  const none = elsewhere
    ? l10n.t('No conversations in other folders.')
    : l10n.t('No conversations yet.');

  const move = (step: number) => () => {
    const stops = [...page.current!.querySelectorAll<HTMLElement>('input, .open:enabled')];
    const at = stops.indexOf(document.activeElement as HTMLElement);
    return at >= 0 && stops[at + step]?.focus();
  };
  return (
    <div
      ref={page}
      class="history"
      onKeyDown={onKeys({ Escape: close, ArrowDown: move(1), ArrowUp: move(-1) })}
    >
      <div class="heading">
        <Button label={l10n.t('Back to Chat')} icon="arrowLeft" does={close} />
        <input
          type="search"
          aria-label={l10n.t('Search conversations')}
          placeholder={l10n.t('Search conversations')}
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      </div>
      <p role="status">{items?.length === 0 && (query ? l10n.t('Nothing matches.') : none)}</p>
      <ul aria-label={l10n.t('History')}>
        {items?.slice(0, shown).map((item) => (
          <Item
            key={item.id}
            item={item}
            when={running.includes(item.id) ? l10n.t('Running') : ago(item.updatedAt, format)}
            current={item.id === current}
            {...{ close, rename, remove }}
          />
        ))}
        {items && items.length > shown && (
          <li class="pager">
            <Button label={l10n.t('Show More')} does={() => show(shown + HISTORY_PAGE_ITEMS)} />
          </li>
        )}
      </ul>
      <div class="pager">
        <Button
          label={elsewhere ? l10n.t('Show This Folder') : l10n.t('Show Other Folders')}
          does={switchFolders}
        />
      </div>
    </div>
  );
}

interface ItemProps {
  item: HistoryItem;
  when: string;
  current: boolean;
  close: () => void;
  rename: (id: string, title: string) => void;
  remove: (id: string) => void;
}

function Item({ item, when, current, close, rename, remove }: ItemProps): VNode {
  const { id, excerpt, problem, folder, unreviewed } = item;
  const title = item.title || l10n.t('Untitled');
  const [renaming, setRenaming] = useState(false);
  const [deleting, setDeleting] = useState(false);
  const open = () => {
    post({ type: 'openChat', id });
    close();
  };
  const renamed = (edited?: string) => {
    if (edited) rename(id, edited);
    setRenaming(false);
  };
  return (
    <li aria-current={current}>
      {renaming ? (
        <InlineEditor label={l10n.t('Title')} text={title} done={renamed} />
      ) : (
        <button type="button" class="open" disabled={Boolean(problem)} onClick={open}>
          <span class="subject" title={title}>
            {title}
          </span>
          {(problem ?? excerpt) && <span class="excerpt">{problem ?? excerpt}</span>}
          {folder !== undefined && (
            <span class="excerpt">{folder || l10n.t('Unknown folder')}</span>
          )}
          {unreviewed && (
            <span class="excerpt unreviewed">
              <Icon name="diff" />
              {l10n.t('Unreviewed changes')}
            </span>
          )}
          <span class="aside">{current ? l10n.t('Current · {0}', when) : when}</span>
        </button>
      )}
      <div class="actions">
        {!problem && <Button label={l10n.t('Rename')} icon="edit" does={() => setRenaming(true)} />}
        {!problem && (
          <Button label={l10n.t('Export')} icon="download" does={{ type: 'exportChat', id }} />
        )}
        <Button label={l10n.t('Delete')} icon="trash" does={() => setDeleting(!deleting)} />
      </div>
      {deleting && (
        <div class="buttons">
          <p class="reasons">{l10n.t('Any run of it stops, and it cannot be brought back.')}</p>
          <Button label={l10n.t('Delete for Good')} look="primary" does={() => remove(id)} />
          <Button label={l10n.t('Cancel')} look="secondary" does={() => setDeleting(false)} />
        </div>
      )}
    </li>
  );
}
