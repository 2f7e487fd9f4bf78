import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { within } from '../../../common/within';
import { getErrorMessage } from '../../../kernel/events';
import { describeModel, listModels, omitUnknown } from '../../../providers/catalog/discovery';
import { needsKey, type Preset } from '../../../providers/catalog/presets';
import { isBaseUrl } from '../../../providers/parse-profile';
import type { Profile } from '../../../providers/profile';
import { getBaseUrl, isAzure } from '../../../providers/transport/endpoint';
import { ProviderError } from '../../../providers/transport/errors';
import { editorModelId } from './editor-model';
import { askDeployment, pickModel } from './pick-model';
import { getModelKey, type ProfileStore } from '../../../app/profiles';
import { cancellable } from './progress';
import { askKey } from './ask-key';

const PROBE_MS = 1000;

interface Choice extends vscode.QuickPickItem {
  /** Asks whatever else is needed. Resolves with the name of a saved profile. */
  complete?: () => Promise<string | undefined>;
}

/** The Select Model flow. Resolves with the name of the chosen profile, which is saved. */
export async function selectModel(
  store: ProfileStore,
  presets: Preset[],
  registered: string[],
): Promise<string | undefined> {
  const choices = vscode.window.showQuickPick(sources(store, presets, registered), {
    title: l10n.t('Select Model'),
    placeHolder: l10n.t('Choose a model, or where to get one'),
    matchOnDescription: true,
    ignoreFocusOut: true,
  });
  return (await choices)?.complete?.();
}

async function sources(store: ProfileStore, presets: Preset[], registered: string[]) {
  const [running, editorModels = []] = await Promise.all([
    runningServers(presets),
    // An extension that is slow to list its models must not hold up the rest.
    within(2 * PROBE_MS, vscode.lm.selectChatModels()).catch(() => undefined),
  ]);
  const server = (preset: Preset, description: string, apiKeyEnv?: string): Choice => ({
    label: preset.label,
    description,
    complete: () => setUpServer(store, preset, presets, apiKeyEnv),
  });
  const other = (label: string, provider: Preset['provider']) =>
    server({ label, provider, baseUrl: '', askUrl: true }, '');
  const removal: Choice = {
    label: l10n.t('Remove a Profile…'),
    complete: () => removeProfile(store).then(() => selectModel(store, presets, registered)),
  };
  const group = (label: string, choices: Choice[]): Choice[] =>
    choices.length ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...choices] : [];

  return [
    ...group(
      l10n.t('Your profiles'),
      store.all().map(({ name, provider, baseUrl }) => ({
        label: name,
        description: String(baseUrl ?? provider),
        complete: () => Promise.resolve(name),
      })),
    ),
    ...group(
      l10n.t('Running on this machine'),
      running.map((preset) => server({ ...preset, askUrl: undefined }, preset.baseUrl)),
    ),
    ...group(
      l10n.t('Keys in your environment'),
      presets
        .filter(({ keyVariable }) => keyVariable && process.env[keyVariable])
        .map((preset) => server(preset, `$${preset.keyVariable}`, preset.keyVariable)),
    ),
    ...group(l10n.t('From the editor and extensions'), [
      ...editorModels.map((model) => ({
        label: model.name,
        description: model.vendor,
        complete: () =>
          add(store, { provider: 'vscode', model: editorModelId(model), vision: undefined }),
      })),
      ...registered.map((provider) => ({
        label: provider,
        async complete() {
          const model = await pickModel([]);
          return model && add(store, { provider, model });
        },
      })),
    ]),
    ...group(l10n.t('Add a provider'), [
      ...presets.map((preset) => server(preset, preset.baseUrl)),
      other(l10n.t('Other OpenAI-compatible server'), 'openai-compatible'),
      other(l10n.t('Other OpenAI Responses server'), 'openai'),
      other(l10n.t('Other Anthropic-compatible server'), 'anthropic'),
    ]),
    ...group(l10n.t('Manage'), store.all().length > 0 ? [removal] : []),
  ];
}

async function removeProfile(store: ProfileStore): Promise<void> {
  const remove = l10n.t('Remove');
  const names = store.all().map(({ name }) => name);
  const name = await vscode.window.showQuickPick(names, { title: l10n.t('Remove a Profile…') });
  if (name === undefined) return;
  const question = l10n.t('Remove the profile "{0}" from your settings?', name);
  const answer = await vscode.window.showWarningMessage(question, { modal: true }, remove);
  if (answer === remove) await store.remove(name);
}

async function runningServers(presets: Preset[]): Promise<Preset[]> {
  const signal = AbortSignal.timeout(PROBE_MS);
  const probes = presets
    .filter(({ keyVariable }) => !keyVariable)
    .map(async (preset) => {
      const models = await listModels({ profile: draftProfile(preset) }, signal).catch(
        () => undefined,
      );
      return models ? [preset] : [];
    });
  return (await Promise.all(probes)).flat();
}

async function setUpServer(
  store: ProfileStore,
  preset: Preset,
  presets: Preset[],
  apiKeyEnv?: string,
) {
  const baseUrl = preset.askUrl ? await askUrl(preset) : preset.baseUrl;
  if (!baseUrl) return undefined;
  // A server that needs headers for one model needs them for the next, and to list them.
  const sharesServer = (other: Profile) =>
    other.provider === preset.provider &&
    typeof (other.baseUrl ?? '') === 'string' &&
    getBaseUrl(other) === baseUrl;
  const { headers } = store.all().find((other) => other.headers && sharesServer(other)) ?? {};
  const profile = { ...draftProfile(preset), baseUrl, apiKeyEnv, headers };
  const keyless = (preset.deployments ?? needsKey(profile, presets)) && !(await store.key(profile));
  if (keyless && !(await askKey(store, profile))) return undefined;

  const model =
    (preset.deployments ?? isAzure(profile))
      ? await askDeployment()
      : await listIds(store, profile).then((ids) => ids && pickModel(ids));
  if (!model) return undefined;
  const endpoint = await store.endpoint({ ...profile, model });
  const described = await cancellable(l10n.t('Asking the server about {0}', model), (signal) =>
    describeModel(endpoint, signal).catch(() => undefined),
  );
  const { contextWindow, vision, thinking, truncates } = described ?? {};
  return add(store, {
    ...endpoint.profile,
    ...omitUnknown({ contextWindow, vision, thinking }),
    // Ollama's window changes with each start of the server, so it is asked for at each run.
    ...(truncates && { contextWindow: undefined }),
  });
}

/** Asks for a key until the server takes one. Resolves with nothing if the user gives up. */
async function listIds(store: ProfileStore, profile: Profile): Promise<string[] | undefined> {
  for (;;) {
    const endpoint = await store.endpoint(profile);
    try {
      return await cancellable(l10n.t('Listing the models at {0}', getBaseUrl(profile)), (signal) =>
        listModels(endpoint, signal).then((models = []) => models.map(({ id }) => id)),
      );
    } catch (error) {
      if (error instanceof ProviderError && error.fix === 'setKey') {
        if (!(await askKey(store, profile, endpoint.key && error.message))) return undefined;
        delete profile.apiKeyEnv;
        // A key may be allowed to chat and not to list, which shows as the same key twice.
        if (endpoint.key === (await store.key(profile))) return [];
        continue;
      }
      const [retry, anyway] = [l10n.t('Retry'), l10n.t('Continue Anyway')];
      const answer = await vscode.window.showErrorMessage(
        getErrorMessage(error),
        { modal: true },
        retry,
        anyway,
      );
      if (answer !== retry) return answer ? [] : undefined;
    }
  }
}

async function askUrl(preset: Preset): Promise<string | undefined> {
  const { label, provider, baseUrl, deployments } = preset;
  // Azure's portal shows addresses with a version as their query.
  const tidy = (text: string) => (deployments ? text.replace(/\?.*/, '') : text).trim();
  const typed = await vscode.window.showInputBox({
    title: label,
    prompt: l10n.t('The address of the server'),
    value: baseUrl,
    ignoreFocusOut: true,
    validateInput: (text) =>
      isBaseUrl(tidy(text)) && !text.includes('RESOURCE')
        ? undefined
        : l10n.t(
            'Enter an address such as http://localhost:8080/v1, without a password or a query.',
          ),
  });
  if (!typed) return undefined;
  // People paste a bare host, or the whole address from an example.
  const url = tidy(typed).replace(/(\/chat\/completions|\/responses|\/messages)?\/*$/, '');
  if (provider === 'anthropic') return url.replace(/\/v1$/, '');
  if (deployments ?? isAzure({ provider, baseUrl: url })) {
    return `${url.replace(/(?<!\/)\/(openai(\/.*)?|v1|api\/projects\/.*)$/, '')}/openai/v1`;
  }
  return new URL(url).pathname === '/' ? `${url}/v1` : url;
}

/** Choosing the same model again refreshes its profile and keeps what the user added. */
async function add(store: ProfileStore, found: Omit<Profile, 'name'>): Promise<string> {
  const existing = store.all().find((profile) => getModelKey(profile) === getModelKey(found));
  let name = existing?.name ?? found.model;
  for (let copy = 2; !existing && store.find(name); copy++) name = `${found.model} (${copy})`;
  const headers = existing?.headers ?? found.headers;
  await store.save({ ...existing, apiKeyEnv: undefined, ...found, headers, name });
  return name;
}

function draftProfile({ provider, baseUrl }: Preset): Profile {
  return { name: '', provider, model: '', baseUrl };
}
