import type { Approval, Permissions } from '../common/permission';
import type { Ask } from '../common/question';
import { Denied, type ToolContext } from '../kernel/tool';
import type { DenialDetails, Question } from '../tools/details';
import {
  decide,
  type Always,
  type Decision,
  type Grants,
  type Guards,
  type ListSetting,
  type Request,
} from './decide';

interface Options {
  /** Read at each decision, so that a change counts in the middle of a run. */
  guards(): Guards;
  grants: Grants;
  ask: Ask<Question>;
  /** Adds to a list in the user's settings. */
  save(setting: ListSetting, items: string[]): Promise<void>;
}

const NOUNS = { edit: 'edit', command: 'command', tool: 'call', fetch: 'call' };

/** Allows, asks about or denies each edit, command, outside tool and web request. */
export class Policy implements Permissions<Request> {
  constructor(private readonly options: Options) {}

  allows(request: Request): boolean {
    return this.decideOrThrow(request).action === 'allow';
  }

  async authorize(request: Request, call: ToolContext): Promise<Approval> {
    const decision = this.decideOrThrow(request);
    if (decision.action === 'allow') {
      return { wasAsked: false, except: new Map(), remember: () => Promise.resolve() };
    }
    const { question, previews } = decision.pose();
    const answer = await this.options.ask(question, call, previews);
    const { reason } = answer;
    const next = reason ? `Their reason: ${reason}` : 'Do not try it another way.';
    const denial = deny(`The user denied this ${NOUNS[request.kind]}. ${next}`, { reason });
    if (!answer.allow) throw denial;
    // The user may have switched to Ask, or denied the command, while the question waited.
    this.decideOrThrow(request);
    return {
      wasAsked: true,
      except: new Map(answer.except?.map((path) => [path, denial])),
      remember: () => this.remember(answer.always ? decision.always : undefined),
    };
  }

  private decideOrThrow(request: Request): Exclude<Decision, { action: 'deny' }> {
    const decision = decide(request, this.options.guards(), this.options.grants);
    if (decision.action === 'deny') throw deny(decision.message, { rule: decision.rule });
    return decision;
  }

  private async remember(always: Always | undefined): Promise<void> {
    if (!always) return;
    if ('grant' in always) this.options.grants[always.grant] = true;
    else await this.options.save(always.setting, always.items);
  }
}

function deny(message: string, why: Omit<DenialDetails, 'kind'>): Denied {
  return new Denied(message, why.reason || why.rule ? { kind: 'denial', ...why } : undefined);
}
