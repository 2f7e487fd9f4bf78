import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { within } from '../../../common/within';
import type { Browser } from '../../../tools/mcp/sign-in';

const PATH = '/mcp-sign-in';
const WAIT_MINUTES = 10;

/** Brings the browser's answer back through the editor, so that no port is opened. */
export class SignInRedirects implements vscode.UriHandler {
  private readonly waiting = new Map<string, (answer: URLSearchParams) => void>();

  constructor(private readonly extensionId: string) {}

  /** Any page can send such an address. Only the sign-in that it belongs to knows its `state`. */
  handleUri({ path, query }: vscode.Uri): void {
    if (path !== PATH) return;
    // The desktop editor has decoded the query already, so a + in a code is no space.
    const answer = new URLSearchParams(query.replaceAll('+', '%2B'));
    const settle = this.waiting.get(answer.get('state') ?? '');
    if (settle) return settle(answer);
    void vscode.window.showWarningMessage(
      l10n.t('This window is not waiting for that sign-in. Start it again.'),
    );
  }

  async openBrowser(signal: AbortSignal): Promise<Browser> {
    const own = vscode.Uri.from({
      scheme: vscode.env.uriScheme,
      authority: this.extensionId,
      path: PATH,
    });
    return {
      redirectUrl: (await vscode.env.asExternalUri(own)).toString(true),
      visit: (page, state) => this.visit(page, state, signal),
    };
  }

  private async visit(page: URL, state: string, signal: AbortSignal): Promise<URLSearchParams> {
    signal.throwIfAborted();
    const answered = new Promise<URLSearchParams>((settle) => this.waiting.set(state, settle));
    try {
      // A `Uri` would decode the `&` inside `redirect_uri`. The editor opens a string as it is.
      const opened = await vscode.env.openExternal(page.href as unknown as vscode.Uri);
      if (!opened) throw new Error(l10n.t('The browser was not opened.'));
      const answer = await within(WAIT_MINUTES * 60_000, answered, signal);
      if (answer) return answer;
      throw new Error(l10n.t('The browser did not answer within {0} minutes.', WAIT_MINUTES));
    } finally {
      this.waiting.delete(state);
    }
  }
}
