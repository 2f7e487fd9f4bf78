import * as vscode from 'vscode';
import { usesHttp } from '../../../providers/transport/endpoint';
import { registerCommands } from '../commands/register';
import { askKey } from './ask-key';
import { runChecks, showReport } from './connection-report';
import type { Models } from '../../../app/models';
import { selectModel } from './select-model';

/** Without a profile's name, a command acts on the one that `getShownProfile` names. */
export function registerModelCommands(
  models: Models,
  getShownProfile: () => string | undefined,
): vscode.Disposable {
  // A menu passes its own context to a command.
  const pick = (profile: unknown) => (typeof profile === 'string' ? profile : getShownProfile());
  return registerCommands({
    selectModel: () => chooseModel(models),
    setKey: (profile?: unknown) => setKey(models, pick(profile)),
    checkConnection: (profile?: unknown) => checkModel(models, pick(profile)),
  });
}

/** Resolves with whether the user chose one. */
export async function chooseModel(models: Models): Promise<boolean> {
  const name = await selectModel(models.store, models.presets, [...models.registered.keys()]);
  if (name) await models.choose(name);
  return Boolean(name);
}

async function setKey(models: Models, name?: string): Promise<boolean> {
  const written = models.find(name);
  if (!written || !usesHttp(written)) return chooseModel(models);
  const profile = models.profile(name);
  if (!(await askKey(models.store, profile))) return false;
  // The variable would win over the key that was just typed.
  if (profile.apiKeyEnv && process.env[profile.apiKeyEnv]) {
    await models.store.change(profile.name, { apiKeyEnv: undefined });
  }
  return true;
}

async function checkModel(models: Models, name?: string): Promise<void> {
  const findings = await runChecks(models, name);
  const { fix, contextWindow } = (findings && (await showReport(findings))) ?? {};
  const checked = models.find(name);
  if (contextWindow && checked) await models.store.change(checked.name, { contextWindow });
  else if (fix === 'setKey') {
    if (await setKey(models, name)) await checkModel(models, name);
  } else if (fix === 'selectModel') {
    if (await chooseModel(models)) await checkModel(models);
  } else if (fix) {
    await vscode.commands.executeCommand('workbench.action.openSettings', 'loupe.profiles');
  }
}
