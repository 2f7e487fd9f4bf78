import * as l10n from '@vscode/l10n';
import type { RefObject, VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Attachment, Status, ToPanel } from '../../protocol';
import { post, useHost } from '../host';
import type { Dispatch } from '../state';
import { Icon, type IconName } from '../ui/controls';
import type { Keys } from '../ui/keys';
import { getBuiltInAgentName } from '../ui/labels';
import { CHIP_ICONS } from './chips';

const SLASH_ICONS = { command: 'terminal', agent: 'agent', skill: 'book' } as const;

/** A mention may hold spaces, but `@` inside an address or a path, or before a space, starts none. */
const TRIGGER = /^\/[^\s/]*$|(?<![\w@/])@(?! )(?:[^@\n]|(?<=\/)@){0,80}$/;

/** Tags of doc comments, decorators and CSS rules. They also begin the names of many files. */
const ANNOTATION =
  /^(?:param|returns?|throws?|type|typedef|template|example|see|link|since|author|deprecated|override|todo|test|property|import|media|component)$/i;

interface Suggestion {
  icon: IconName;
  label: string;
  detail: string;
  /** What takes the place of the typed trigger. */
  text: string;
  attachment?: Attachment;
}

interface Suggestions {
  list: VNode | false;
  keys: Keys;
  attributes: object;
  /** To be called when the user has typed. */
  update: () => void;
  startMention: () => void;
}

export function useSuggestions(
  field: RefObject<HTMLTextAreaElement | null>,
  text: string,
  slashes: Status['slashes'],
  dispatch: Dispatch,
): Suggestions {
  const [typed, setTyped] = useState<{ text: string; caret: number }>();
  const [mentions, setMentions] = useState<Extract<ToPanel, { type: 'mentions' }>>();
  const [cursor, setCursor] = useState<number>();
  const trigger = typed?.text === text ? TRIGGER.exec(text.slice(0, typed.caret)) : null;
  const word = trigger?.[0] ?? '';
  const query = word.startsWith('@') ? word.slice(1) : undefined;

  useHost(
    (message) => message.type === 'mentions' && message.query === query && setMentions(message),
  );
  useLayoutEffect(() => {
    setCursor(undefined);
    if (query === undefined) setMentions(undefined);
    else post({ type: 'findMentions', query });
  }, [word]);

  const items = query === undefined ? slashItems(word, slashes) : mentionItems(mentions?.items);
  // Enter must not take a mere likeness, such as a symbol for `@param`, for what the user means.
  const meant = items.findIndex((item) => query === undefined || isMeant(item, query));
  const active = Math.min(cursor ?? meant, items.length - 1);
  useLayoutEffect(() => {
    document.getElementById(`suggestion-${active}`)?.scrollIntoView({ block: 'nearest' });
  }, [active]);

  const close = () => setTyped(undefined);
  const update = () =>
    setTyped({ text: field.current!.value, caret: field.current!.selectionStart });
  const replace = (inserted: string, from: number, to: number) => {
    field.current!.focus();
    field.current!.setRangeText(inserted, from, to, 'end');
    dispatch({ type: 'type', text: field.current!.value });
  };
  const accept = ({ text, attachment }: Suggestion) => {
    replace(text, trigger!.index, trigger!.index + word.length);
    if (attachment) dispatch({ type: 'attach', attachments: [attachment] });
    close();
  };
  const startMention = () => {
    const caret = field.current!.selectionEnd;
    replace(/\S/.test(text.charAt(caret - 1)) ? ' @' : '@', caret, caret);
    update();
  };
  const basics = { update, startMention };
  if (items.length === 0) return { ...basics, list: false, keys: {}, attributes: {} };

  // The old list stays up while the host looks, but a key must not pick from it.
  const acceptActive = () =>
    query === mentions?.query ? accept(items[Math.max(active, 0)]!) : undefined;
  const move = (step: number) => () =>
    setCursor(
      active < 0 && step < 0 ? items.length - 1 : (active + step + items.length) % items.length,
    );
  const keys: Keys = { ArrowDown: move(1), ArrowUp: move(-1), Tab: acceptActive, Escape: close };
  // A command typed out in full is ready to be sent.
  const isComplete = query === undefined && items[active]?.text === `${word} `;
  if (active >= 0 && !isComplete) keys.Enter = acceptActive;
  return {
    ...basics,
    keys,
    attributes: {
      'aria-autocomplete': 'list',
      'aria-controls': 'suggestions',
      'aria-activedescendant': active < 0 ? undefined : `suggestion-${active}`,
      onBlur: close,
      onClick: close,
    },
    list: (
      <ul
        id="suggestions"
        role="listbox"
        aria-label={l10n.t('Suggestions')}
        onMouseDown={(event) => event.preventDefault()}
      >
        {items.map((item, i) => (
          <li
            id={`suggestion-${i}`}
            role="option"
            aria-selected={i === active}
            onClick={() => accept(item)}
          >
            <Icon name={item.icon} />
            <span class="verb">{item.label}</span>
            <span class="subject">{item.detail}</span>
          </li>
        ))}
      </ul>
    ),
  };
}

function isMeant({ attachment, label, detail }: Suggestion, query: string): boolean {
  const isPath = attachment?.kind === 'file' || attachment?.kind === 'folder';
  if (attachment?.kind === 'symbol') return false;
  if (ANNOTATION.test(query)) return label.split('.')[0] === query;
  return [label, isPath ? detail : (attachment?.id ?? '')].some((name) =>
    name.toLowerCase().includes(query.toLowerCase()),
  );
}

function slashItems(word: string, slashes: Status['slashes']): Suggestion[] {
  return slashes
    .filter(({ name }) => word && `/${name}`.toLowerCase().startsWith(word.toLowerCase()))
    .map(({ name, description, kind }) => ({
      icon: SLASH_ICONS[kind],
      label: (kind === 'agent' && getBuiltInAgentName(name)) || `/${name}`,
      detail: description,
      text: `/${name} `,
    }));
}

function mentionItems(found: { attachment: Attachment; detail: string }[] = []): Suggestion[] {
  return found.map(({ attachment, detail }) => ({
    icon: CHIP_ICONS[attachment.kind],
    label: attachment.label,
    detail,
    // The sentence may need it, as in "copy @a over @b".
    text: `${attachment.kind === 'file' || attachment.kind === 'folder' ? detail : attachment.label} `,
    attachment,
  }));
}
