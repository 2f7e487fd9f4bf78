import { denial, type Ask } from '../../common/question';
import type { Editor } from '../../files/editor';
import type { Reader } from '../../files/types';
import { Denied, type ToolContext } from '../../kernel/tool';
import type { CommandQuestion, SaveQuestion } from './details';
import { judge, type Rules } from './permission';
import type { Shell } from './shell';

export interface Approver {
  shell: Shell;
  reader: Reader;
  editor: Editor;
  ask: Ask<CommandQuestion | SaveQuestion>;
  rules: () => Rules;
  allowAlways: (prefixes: string[]) => Promise<void>;
}

/** Throws `Denied` unless the user's rules, or the user, allow the command. */
export async function approve(
  { shell, ask, rules, allowAlways }: Approver,
  proposal: { command: string; folder: string },
  call: ToolContext,
): Promise<void> {
  const verdict = judge(proposal.command, shell.dialect, rules());
  if (verdict.action === 'run') return;
  if (verdict.action === 'deny') {
    throw new Denied(`The user's rules deny "${verdict.rule}". Do not try it in another form.`);
  }
  const answer = await ask({ kind: 'command', ...proposal, ...verdict.card }, call);
  if (!answer.allow) throw denial('command', answer.reason);
  if (answer.always && verdict.card.rules.length > 0) await allowAlways(verdict.card.rules);
}

/** Offers to save what a command would not see, and gives the paths that stay unsaved. */
export async function offerToSave(
  { reader, editor, ask }: Approver,
  call: ToolContext,
): Promise<string[]> {
  const resolving = editor.unsavedFiles().map((real) => reader.resolve(real).catch(() => []));
  const places = (await Promise.all(resolving)).flat();
  if (places.length === 0) return [];
  const { allow } = await ask({ kind: 'save', paths: places.map(({ shown }) => shown) }, call);
  const unsaved: string[] = [];
  for (const { real, shown } of places) {
    if (!allow || !(await editor.save(real))) unsaved.push(shown);
  }
  return unsaved;
}
