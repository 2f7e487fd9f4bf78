import type { Profile } from '../../src/providers/profile';
import type { LocalModel } from '../local-model';
import { patchSettings, readSettings } from './settings';

/** The one item of `loupe.profiles` that `npm start` writes. The others are the user's. */
const NAME = 'Local (npm start)';

function profilesIn(file: string) {
  const settings = readSettings(file);
  const profiles = settings['loupe.profiles'] ?? [];
  if (!Array.isArray(profiles)) throw new Error(`loupe.profiles in ${file} must be a list.`);
  return { profiles: profiles as Profile[], active: settings['loupe.profile'] };
}

export function usesOwnModel(file: string): boolean {
  const { profiles, active } = profilesIn(file);
  const profile = profiles.find(({ name }) => name === active) ?? profiles[0];
  return profile !== undefined && profile.name !== NAME;
}

export function selectLocalModel(
  file: string,
  { model, baseUrl, contextWindow }: LocalModel,
): void {
  const { profiles } = profilesIn(file);
  const previous = profiles.find(({ name }) => name === NAME);
  const local: Profile = {
    ...previous,
    name: NAME,
    provider: 'openai-compatible',
    model,
    baseUrl,
    contextWindow,
  };
  patchSettings(file, {
    'loupe.profiles': [...profiles.filter((profile) => profile !== previous), local],
    'loupe.profile': NAME,
  });
}
