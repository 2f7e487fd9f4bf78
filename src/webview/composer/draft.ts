import type { Attachment, Draft, Revision, StoredDraft, ToPanel } from '../../protocol';

/** Text that an earlier page held, and did not see stored. */
interface Rescued {
  text: string;
  revision?: Revision;
  base?: Revision;
}

export interface DraftState extends Draft {
  /** Unset until the stored draft has arrived. Each change counts it up. */
  revision?: Revision;
  /** The number of the last revision that the host has stored. */
  saved: number;
  /** The revision that the stored draft had when it arrived. */
  base?: Revision;
  rescued?: Rescued;
  /** Posted, and not yet acknowledged. */
  sending?: Draft;
  error?: string;
}

export type DraftAction =
  | Extract<ToPanel, { type: 'draft' | 'draftSaved' | 'sent' | 'attach' }>
  | ({ type: 'rescue' } & Rescued)
  | { type: 'type' | 'suggest'; text: string }
  | { type: 'detach'; id: string }
  | { type: 'refuse'; error: string }
  | { type: 'sending' };

export const EMPTY_DRAFT: DraftState = { text: '', attachments: [], saved: 0 };

export function reduceDraft(state: DraftState, action: DraftAction): DraftState {
  const { text, attachments, revision, sending } = state;
  switch (action.type) {
    case 'draft':
      return load(state, action.draft, action.writer);
    case 'draftSaved':
      return action.revision.writer === revision?.writer
        ? { ...state, saved: action.revision.number }
        : state;
    case 'rescue':
      return { ...state, rescued: action };
    case 'type':
      return change(state, { text: action.text });
    case 'suggest':
      return change(state, { text: `${text}\n${action.text}`.trimStart() });
    case 'attach':
      return change(state, { attachments: joinChips(attachments, action.attachments) });
    case 'detach':
      return change(state, { attachments: attachments.filter(({ id }) => id !== action.id) });
    case 'refuse':
      return { ...state, error: action.error };
    case 'sending':
      return { ...state, sending: { text, attachments }, error: undefined };
    case 'sent': {
      const settled = { ...state, sending: undefined, error: action.error };
      if (action.error || !sending) return settled;
      const rest = {
        text: text.startsWith(sending.text) ? text.slice(sending.text.length) : text,
        attachments: attachments.filter((chip) => !sending.attachments.includes(chip)),
      };
      // The host empties its own copy, so only what was added meanwhile is a new revision.
      const isEmpty = rest.text === '' && rest.attachments.length === 0;
      return isEmpty ? { ...settled, ...rest } : change(settled, rest);
    }
  }
}

function change(state: DraftState, changes: Partial<Draft>): DraftState {
  const revision = state.revision && { ...state.revision, number: state.revision.number + 1 };
  return { ...state, ...changes, revision, error: undefined };
}

/** What was rescued, or typed while the panel loaded, is added to the first draft that arrives. */
function load(state: DraftState, stored: StoredDraft, writer: string): DraftState {
  const { text, attachments, revision: base } = stored;
  // The editor stores the page's state late, so the same text may be rescued twice. Counting on
  // from its revision lets the next page see that it was stored.
  const earlier = state.rescued?.revision;
  const number = Math.max(
    earlier?.number ?? 0,
    earlier && base?.writer === earlier.writer ? base.number : 0,
  );
  const revision = { writer: earlier?.writer ?? writer, number };
  const loaded = { text, attachments, base, revision, saved: number };
  if (state.revision) return loaded;
  const merged = {
    text: joinTexts(state.rescued ? applyRescued(stored, state.rescued) : text, state.text),
    attachments: joinChips(attachments, state.attachments),
  };
  return merged.text === text && state.attachments.length === 0 ? loaded : change(loaded, merged);
}

function applyRescued(stored: StoredDraft, { text, revision, base }: Rescued): string {
  const now = stored.revision;
  if (revision && now?.writer === revision.writer)
    return now.number >= revision.number ? stored.text : text;
  const isUnchanged = revision && now?.writer === base?.writer && now?.number === base?.number;
  // Otherwise another window wrote the stored one, and neither may be lost.
  return isUnchanged || text === stored.text ? text : joinTexts(stored.text, text);
}

export function joinTexts(first: string, second: string): string {
  return second && /\S$/.test(first) ? `${first}\n${second}` : first + second;
}

function joinChips(old: Attachment[], added: Attachment[]): Attachment[] {
  return [...new Map([...old, ...added].map((chip) => [chip.id, chip])).values()];
}
