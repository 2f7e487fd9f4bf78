import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { within } from '../../common/within';
import { getErrorMessage } from '../../kernel/events';
import { describeModel, listModels } from '../../providers/catalog/discovery';
import { needsKey, type Preset } from '../../providers/catalog/presets';
import { isBaseUrl } from '../../providers/parse-profile';
import type { Profile } from '../../providers/profile';
import { getBaseUrl } from '../../providers/transport/endpoint';
import { ProviderError } from '../../providers/transport/errors';
import { editorModelId } from './editor-model';
import { getModelKey, type ProfileStore } from './profile-store';
import { cancellable } from './progress';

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
  ];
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
  const profile = { ...draftProfile(preset), baseUrl, ...(apiKeyEnv && { apiKeyEnv }) };
  const keyless = needsKey(profile, presets) && !(await store.key(profile));
  if (keyless && !(await store.askKey(profile))) return undefined;

  const ids = await modelIds(store, profile);
  const model = ids && (await pickModel(ids));
  if (!model) return undefined;
  const endpoint = { profile: { ...profile, model }, key: await store.key(profile) };
  const described = await cancellable(l10n.t('Asking the server about {0}', model), (signal) =>
    describeModel(endpoint, signal).catch(() => undefined),
  );
  const { contextWindow, vision, thinking, truncates } = described ?? {};
  // Ollama's window changes with each start of the server, so it is asked for at each run.
  const facts = { contextWindow: truncates ? undefined : contextWindow, vision, thinking };
  return add(store, { ...endpoint.profile, ...facts });
}

/** Asks for a key until the server takes one. Resolves with nothing if the user gives up. */
async function modelIds(store: ProfileStore, profile: Profile): Promise<string[] | undefined> {
  for (;;) {
    const endpoint = { profile, key: await store.key(profile) };
    try {
      return await cancellable(l10n.t('Listing the models at {0}', getBaseUrl(profile)), (signal) =>
        listModels(endpoint, signal).then((models = []) => models.map(({ id }) => id)),
      );
    } catch (error) {
      if (error instanceof ProviderError && error.fix === 'setKey') {
        if (!(await store.askKey(profile, endpoint.key && error.message))) return undefined;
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

async function askUrl({ label, provider, baseUrl }: Preset): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    title: label,
    prompt: l10n.t('The address of the server'),
    value: baseUrl,
    ignoreFocusOut: true,
    validateInput: (text) =>
      isBaseUrl(text.trim()) && !text.includes('RESOURCE')
        ? undefined
        : l10n.t(
            'Enter an address such as http://localhost:8080/v1, without a password or a query.',
          ),
  });
  if (!typed) return undefined;
  // People paste a bare host, or the whole address from an example.
  const url = typed.trim().replace(/(\/chat\/completions|\/responses|\/messages)?\/*$/, '');
  if (provider === 'anthropic') return url.replace(/\/v1$/, '');
  return new URL(url).pathname === '/' ? `${url}/v1` : url;
}

/** A list that also takes any id that is typed. */
function pickModel(ids: string[]): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick();
  const listed = ids.map((label) => ({ label }));
  picker.title = l10n.t('Select Model');
  picker.placeholder =
    ids.length > 0
      ? l10n.t('Choose a model, or type its id')
      : l10n.t('No models are listed. Type an id, or press Escape and check the address');
  picker.ignoreFocusOut = true;
  picker.items = listed;
  picker.onDidChangeValue((value) => {
    const label = value.trim();
    const typed = { label, description: l10n.t('Use this id') };
    picker.items = label && !ids.includes(label) ? [...listed, typed] : listed;
  });
  return new Promise<string | undefined>((resolve) => {
    picker.onDidAccept(() => {
      const id = picker.selectedItems[0]?.label ?? picker.value.trim();
      if (id) resolve(id);
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}

/** Choosing the same model again refreshes its profile and keeps what the user added. */
async function add(store: ProfileStore, found: Omit<Profile, 'name'>): Promise<string> {
  const existing = store.all().find((profile) => getModelKey(profile) === getModelKey(found));
  let name = existing?.name ?? found.model;
  for (let copy = 2; !existing && store.find(name); copy++) name = `${found.model} (${copy})`;
  await store.save({ ...existing, apiKeyEnv: undefined, ...found, name });
  return name;
}

function draftProfile({ provider, baseUrl }: Preset): Profile {
  return { name: '', provider, model: '', baseUrl };
}
