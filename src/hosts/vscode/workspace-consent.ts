import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { withRememberedAnswers, type Consent } from '../../common/consent';
import type { Profile } from '../../providers/profile';
import { getOrigin, usesHttp } from '../../providers/transport/endpoint';

/** What a repository may propose, and only the user can agree to. */
export class WorkspaceConsent {
  readonly toServer: Consent;
  private readonly toProfile: Consent;

  constructor(store: vscode.Memento) {
    const asking = (question: string) =>
      withRememberedAnswers((text) => ask(question, text), store);
    this.toServer = asking(
      l10n.t('Let Loupe use this MCP server from the workspace? It acts as you.'),
    );
    this.toProfile = asking(
      l10n.t('Let an agent from the workspace send your code to this model?'),
    );
  }

  /** An agent may name another of the user's profiles, but not lead to another server unasked. */
  async checkProfile(wanted: Profile, active?: Profile): Promise<void> {
    if (active && describeServer(wanted) === describeServer(active)) return;
    if (
      await this.toProfile(
        [`${wanted.name}: ${describeServer(wanted)}`, ...listFolders()].join('\n'),
      )
    )
      return;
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

export function listFolders(): string[] {
  const all = vscode.workspace.workspaceFolders ?? [];
  return all.flatMap(({ uri }) => (uri.scheme === 'file' ? uri.fsPath : []));
}

async function ask(question: string, detail: string): Promise<boolean> {
  const allow = l10n.t('Allow');
  return (
    allow === (await vscode.window.showWarningMessage(question, { modal: true, detail }, allow))
  );
}
