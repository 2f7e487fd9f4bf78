import type { EditRequest } from '../changes/change';
import type { Preview } from '../common/question';
import type { Question, ToolQuestion } from '../tools/details';
import type { CommandRequest, SandboxSetting } from '../tools/shell/details';
import { coversHost } from '../tools/web/access';
import type { FetchQuestion } from '../tools/web/question';
import { judge, type CommandContext, type Rules } from './command-rules';

/** What a tool wants to do. */
export type Request = EditRequest | CommandRequest | ToolQuestion | FetchQuestion;

/** What the user has allowed and forbidden, as it stands at one moment. */
export interface Guards {
  isReadOnly: boolean;
  edits: 'ask' | 'auto';
  commands: Rules;
  sandbox: SandboxSetting;
  allowedTools: string[];
  allowedHosts: string[];
}

/** What the user has allowed "in this conversation". It is never stored. */
export interface Grants {
  edits: boolean;
  sandboxed: boolean;
}

export type ListSetting = 'commands.allow' | 'allowedTools' | 'web.allow';

/** What the answer "always" adds. */
export type Always = { grant: keyof Grants } | { setting: ListSetting; items: string[] };

export type Decision =
  | { action: 'allow' }
  /** `message` is for the model. */
  | { action: 'deny'; message: string; rule?: string }
  /** The question is made only when it is put, since an edit's diffs take time. */
  | { action: 'ask'; pose(): { question: Question; previews?: Preview[] }; always?: Always };

const ALLOW: Decision = { action: 'allow' };

export function decide(request: Request, guards: Guards, grants: Grants): Decision {
  switch (request.kind) {
    case 'edit':
      return decideEdit(request, guards, grants);
    case 'command':
      return decideCommand(request, guards, grants);
    case 'tool':
      if (guards.allowedTools.includes(request.name)) return ALLOW;
      return ask(request, { setting: 'allowedTools', items: [request.name] });
    case 'fetch':
      if (coversHost(guards.allowedHosts, request)) return ALLOW;
      return ask(request, { setting: 'web.allow', items: [request.host] });
  }
}

function ask(question: Question, always?: Always): Decision {
  return { action: 'ask', pose: () => ({ question }), always };
}

function decideEdit({ warning, describe }: EditRequest, guards: Guards, grants: Grants): Decision {
  if (guards.isReadOnly) {
    const message = 'Files are read-only here. Describe the change instead of making it.';
    return { action: 'deny', message };
  }
  if (!warning && (grants.edits || guards.edits === 'auto')) return ALLOW;
  return {
    action: 'ask',
    pose() {
      const { previews, ...shown } = describe();
      return { question: { kind: 'edit', ...shown, ...(warning && { warning }) }, previews };
    },
    always: warning ? undefined : { grant: 'edits' },
  };
}

function decideCommand(request: CommandRequest, guards: Guards, grants: Grants): Decision {
  const { dialect, cautions, ...proposal } = request;
  const { command, sandbox } = proposal;
  const judgeIn = (context: CommandContext) => judge(command, dialect, guards.commands, context);
  const isAllowed = sandbox === 'read' || guards.sandbox === 'write' || grants.sandboxed;
  const verdict = judgeIn(!sandbox ? 'outside' : isAllowed ? 'allowed sandbox' : 'sandbox');
  if (verdict.action === 'run') return ALLOW;
  if (verdict.action === 'deny') {
    const message = `The user's rules deny "${verdict.rule}". Do not try it in another form.`;
    return { action: 'deny', message, rule: verdict.rule };
  }
  if (sandbox && judgeIn('allowed sandbox').action === 'run') {
    const card = { reasons: cautions, rules: [], offersSandbox: true as const };
    return ask({ ...proposal, ...card }, { grant: 'sandboxed' });
  }
  // A rule would also hold outside the sandbox, so a sandboxed command never offers one.
  const rules = sandbox ? [] : verdict.card.rules;
  const reasons = [...verdict.card.reasons, ...cautions];
  const always: Always = { setting: 'commands.allow', items: rules };
  return ask({ ...proposal, ...verdict.card, reasons, rules }, rules.length ? always : undefined);
}
