import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { Attachment, FromPanel, Offers } from '../../protocol';
import { post } from '../host';
import type { Dispatch } from '../state';
import { Button, focusInput, Icon, type IconName } from '../ui/controls';

export const CHIP_ICONS: Record<Attachment['kind'], IconName> = {
  file: 'file',
  folder: 'folder',
  symbol: 'symbol',
  problems: 'warning',
  changes: 'gitCommit',
  terminal: 'terminal',
  selection: 'selection',
  paste: 'note',
  image: 'file',
};
interface ChipsProps {
  attachments: Attachment[];
  offers: Offers;
  dispatch: Dispatch;
}

/** What goes with the message, and what could. */
export function Chips({ attachments, offers, dispatch }: ChipsProps): VNode | null {
  const { terminal } = offers;
  // An attached selection stands in for the editor's.
  const editor = attachments.some(({ id }) => offers.editor?.id.split(' ').slice(1).includes(id))
    ? undefined
    : offers.editor;
  if (!editor && !terminal && attachments.length === 0) return null;
  const posting = (message: FromPanel) => () => post(message);
  return (
    <div class="chips">
      {editor && (
        <Chip
          label={editor.label}
          name={l10n.t('{0}, as the editor shows it', editor.label)}
          hint={l10n.t('What the editor shows goes with your message')}
          remove={posting({ type: 'removeEditorContext', id: editor.id })}
        >
          <Icon name="eye" />
        </Chip>
      )}
      {attachments.map((chip) => (
        <Chip
          key={chip.id}
          label={nameApart(chip, attachments)}
          remove={() => dispatch({ type: 'detach', id: chip.id })}
        >
          {chip.kind === 'image' ? (
            <img src={`data:${chip.mediaType};base64,${chip.base64}`} alt="" />
          ) : (
            <Icon name={CHIP_ICONS[chip.kind]} />
          )}
        </Chip>
      ))}
      {terminal && (
        <span class="chip offered">
          <button
            type="button"
            class="offer"
            title={l10n.t('Attach this command and its output')}
            onClick={posting({ type: 'attachTerminal' })}
          >
            <Icon name="terminal" />
            <span class="subject">{l10n.t('Add failed command: {0}', terminal.label)}</span>
          </button>
          <Button label={l10n.t('Dismiss')} icon="close" does={{ type: 'dismissTerminal' }} />
        </span>
      )}
    </div>
  );
}

function Chip({
  label,
  name = label,
  hint,
  remove,
  children,
}: {
  label: string;
  /** Tells it from another chip with the same label. */
  name?: string;
  hint?: string;
  remove: () => void;
  children: VNode;
}): VNode {
  const removing = () => {
    remove();
    focusInput();
  };
  return (
    <span class="chip">
      {children}
      <span class="subject" title={hint ?? label}>
        {label}
      </span>
      <Button label={l10n.t('Remove {0}', name)} icon="close" does={removing} />
    </span>
  );
}

/** Puts as many folders before a name as it takes to tell it from the others of that name. */
function nameApart(chip: Attachment, all: Attachment[]): string {
  // The id of whatever comes from a file starts with its URI.
  const listFolders = ({ id }: Attachment) => id.split('/').slice(0, -1);
  const folders = listFolders(chip);
  const namesakes = all
    .filter((other) => other.label === chip.label)
    .map(listFolders)
    .filter((other) => other.join() !== folders.join());
  const isShared = (depth: number) =>
    namesakes.some((other) => other.slice(-depth).join() === folders.slice(-depth).join());
  let depth = namesakes.length > 0 ? 1 : 0;
  while (depth > 0 && depth < folders.length && isShared(depth)) depth++;
  return [...folders.slice(folders.length - depth).map(decodeURIComponent), chip.label].join('/');
}
