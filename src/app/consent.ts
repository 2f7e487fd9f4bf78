import * as l10n from '@vscode/l10n';
import { withRememberedAnswers, type Consent } from '../common/consent';
import type { Profile } from '../providers/profile';
import { getOrigin, usesHttp } from '../providers/transport/endpoint';
import type { Host } from './host';

/** What a repository may propose, and only the user can agree to. */
export class WorkspaceConsent {
  readonly toServer: Consent;
  private readonly toProfile: Consent;

  constructor(host: Pick<Host, 'consent' | 'state'>) {
    const asking = (question: string) =>
      withRememberedAnswers((text) => host.consent(question, text), host.state);
    this.toServer = asking(
      l10n.t('Let Loupe use this MCP server from the workspace? It acts as you.'),
    );
    this.toProfile = asking(
      l10n.t('Let an agent from the workspace send your code to this model?'),
    );
  }

  /** An agent may name another of the user's profiles, but not lead to another server unasked. */
  async checkProfile(
    wanted: Profile,
    active: Profile | undefined,
    folders: string[],
  ): Promise<void> {
    if (active && describeServer(wanted) === describeServer(active)) return;
    const shown = [`${wanted.name}: ${describeServer(wanted)}`, ...folders].join('\n');
    if (await this.toProfile(shown)) return;
    throw new Error(
      l10n.t(
        'You did not allow this agent to use the profile "{0}". Reload the window to be asked again.',
        wanted.name,
      ),
    );
  }
}

function describeServer(profile: Profile): string {
  return usesHttp(profile) ? getOrigin(profile) : `${profile.provider} ${profile.model}`;
}
