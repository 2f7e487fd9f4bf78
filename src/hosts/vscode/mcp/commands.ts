import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { clip } from '../../../common/clip';
import { redact } from '../../../common/placeholders';
import { abortable } from '../../../common/within';
import { getErrorMessage } from '../../../kernel/events';
import type { EndpointConfig } from '../../../tools/mcp/config';
import { registerCommands } from '../commands/register';
import { SignInRedirects } from './browser';
import type { ProjectMcp } from '../../../app/mcp';
import type { Project } from '../../../app/project';
import { withoutLinks } from '../host';

const MAX_ERROR_CHARS = 600;

interface Server {
  name: string;
  config: EndpointConfig;
}

const loadSignIn = () => import('../../../tools/mcp/sign-in');

/** Both commands take a server's name, or ask for it. */
export function registerMcpCommands(project: Project, extensionId: string): vscode.Disposable {
  const { mcp } = project;
  const redirects = new SignInRedirects(extensionId);
  project.on('signInNeeded', (name) => void offerSignIn(name));
  return vscode.Disposable.from(
    vscode.window.registerUriHandler(redirects),
    registerCommands({
      signInMcp: (name?: string) => signIn(mcp, redirects, name),
      signOutMcp: (name?: string) => signOut(mcp, name),
    }),
  );
}

async function offerSignIn(name: string): Promise<void> {
  const message = l10n.t('MCP server “{0}” needs you to sign in.', name);
  if (await vscode.window.showInformationMessage(withoutLinks(message), l10n.t('Sign In'))) {
    await vscode.commands.executeCommand('loupe.signInMcp', name);
  }
}

async function signIn(mcp: ProjectMcp, redirects: SignInRedirects, wanted?: string): Promise<void> {
  const servers = (await listEndpoints(mcp)).filter(
    ({ config }) => !new Headers(config.headers).has('authorization'),
  );
  if (servers.length === 0) {
    return tell(
      l10n.t(
        'No MCP server to sign in to. Add one with a url, and no Authorization header, to loupe.mcpServers.',
      ),
    );
  }
  const server = await choose(servers, l10n.t('Sign in to an MCP server'), wanted);
  if (!server) return;
  const { name, config } = server;
  const cancel = new AbortController();
  const title = withoutLinks(l10n.t('Signing in to “{0}” in your browser…', name));
  try {
    await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title, cancellable: true },
      async (_, token) => {
        token.onCancellationRequested(() => cancel.abort());
        const browser = await redirects.openBrowser(cancel.signal);
        await abortable((await loadSignIn()).signIn(config, mcp.signIns, browser), cancel.signal);
      },
    );
  } catch (error) {
    if (cancel.signal.aborted) return;
    const reason = clip(redact(getErrorMessage(error), config.secrets ?? []), MAX_ERROR_CHARS);
    const message = l10n.t('Could not sign in to “{0}”. {1}', name, reason);
    return void vscode.window.showErrorMessage(withoutLinks(message));
  }
  mcp.disconnect(name);
  tell(l10n.t('Signed in to “{0}”. Its tools join the next run.', name));
}

async function signOut(mcp: ProjectMcp, wanted?: string): Promise<void> {
  const all = await listEndpoints(mcp);
  const signIns = await Promise.all(all.map(({ config }) => mcp.signIns.get(config.url)));
  const servers = all.filter((_, index) => signIns[index]);
  if (servers.length === 0) return tell(l10n.t('You are not signed in to any MCP server.'));
  const server = await choose(servers, l10n.t('Sign out of an MCP server'), wanted);
  if (!server) return;
  const isRevoked = await (await loadSignIn()).signOut(server.config.url, mcp.signIns);
  mcp.disconnect(server.name);
  tell(
    isRevoked
      ? l10n.t('Signed out of “{0}”.', server.name)
      : l10n.t('Signed out of “{0}” here. Its account settings may still list Loupe.', server.name),
  );
}

async function listEndpoints(mcp: ProjectMcp): Promise<Server[]> {
  const { configs } = await mcp.configs();
  return Object.entries(configs).flatMap(([name, config]) =>
    'url' in config ? { name, config } : [],
  );
}

async function choose(servers: Server[], title: string, wanted?: string) {
  const items = servers.map((server) => ({
    ...server,
    label: server.name,
    description: server.config.url,
  }));
  return items.find(({ name }) => name === wanted) ?? vscode.window.showQuickPick(items, { title });
}

function tell(message: string): void {
  void vscode.window.showInformationMessage(withoutLinks(message));
}
