import * as l10n from '@vscode/l10n';
import { denial, type Ask } from '../../common/question';
import type { Editor } from '../../files/editor';
import type { Place } from '../../files/paths';
import type { Reader } from '../../files/types';
import { getErrorMessage } from '../../kernel/events';
import { Denied, type ToolContext } from '../../kernel/tool';
import type { CommandQuestion, SandboxSetting, SaveQuestion } from './details';
import { judge, type Rules, type CommandContext } from './permission';
import type { Shell } from './shell';

export interface Approver {
  shell: Shell;
  reader: Reader;
  editor: Editor;
  ask: Ask<CommandQuestion | SaveQuestion>;
  rules: () => Rules;
  allowAlways: (prefixes: string[]) => Promise<void>;
  /** The setting, or `write` once the user has allowed that in this conversation. */
  sandbox: () => SandboxSetting;
  allowSandboxed: () => void;
}

export type Proposal = Pick<CommandQuestion, 'command' | 'folder' | 'sandbox' | 'background'>;

/**
 * Throws `Denied` unless the sandbox, the user's rules or the user allow the command. `cautions`
 * go on the card, or into the live output if there is none. Gives what the result should mention.
 */
export async function approve(
  options: Approver,
  proposal: Proposal,
  cautions: string[],
  call: ToolContext,
): Promise<string | undefined> {
  const { command, sandbox } = proposal;
  const judgeIn = (context: CommandContext) =>
    judge(command, options.shell.dialect, options.rules(), context);
  const isAllowed = sandbox === 'read' || options.sandbox() === 'write';
  const verdict = judgeIn(!sandbox ? 'outside' : isAllowed ? 'allowed sandbox' : 'sandbox');
  if (verdict.action === 'deny') {
    throw new Denied(`The user's rules deny "${verdict.rule}". Do not try it in another form.`);
  }
  if (verdict.action === 'run') {
    for (const caution of cautions) call.output(`${caution}\n`);
    return undefined;
  }
  // A rule would also hold outside the sandbox, so a sandboxed command never offers one.
  const offersSandbox = sandbox && judgeIn('allowed sandbox').action === 'run';
  const card: Pick<CommandQuestion, 'reasons' | 'rules' | 'offersSandbox'> = offersSandbox
    ? { reasons: [], rules: [], offersSandbox }
    : { ...verdict.card, ...(sandbox && { rules: [] }) };
  const reasons = [...card.reasons, ...cautions];
  const answer = await options.ask({ kind: 'command', ...proposal, ...card, reasons }, call);
  if (!answer.allow) throw denial('command', answer.reason);
  if (answer.always && offersSandbox) options.allowSandboxed();
  if (!answer.always || card.rules.length === 0) return undefined;
  return options.allowAlways(card.rules).then(
    () => undefined,
    (error) => l10n.t('The rule to always allow it was not saved: {0}', getErrorMessage(error)),
  );
}

/** The files whose unsaved changes a command would not see. */
export async function listUnsaved({ reader, editor }: Approver): Promise<Place[]> {
  const resolving = editor.unsavedFiles().map((real) => reader.resolve(real).catch(() => []));
  return (await Promise.all(resolving)).flat();
}

/** Gives those that stay unsaved. */
export async function offerToSave(options: Approver, call: ToolContext): Promise<Place[]> {
  const places = await listUnsaved(options);
  if (places.length === 0) return [];
  const paths = places.map(({ shown }) => shown);
  const { allow } = await options.ask({ kind: 'save', paths }, call);
  const unsaved: Place[] = [];
  for (const place of places) {
    if (!allow || !(await options.editor.save(place.real))) unsaved.push(place);
  }
  return unsaved;
}
