import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { ProfileStore } from '../../../app/profiles';
import type { Profile } from '../../../providers/profile';
import { getOrigin } from '../../../providers/transport/endpoint';

/** Asks for the key and stores it. An empty answer removes it. Returns false on Escape. */
export async function askKey(
  store: ProfileStore,
  profile: Profile,
  problem?: string,
): Promise<boolean> {
  const typed = await vscode.window.showInputBox({
    title: l10n.t('API key for {0}', getOrigin(profile)),
    prompt: problem ?? l10n.t('It is kept in secret storage and sent only to this address.'),
    password: true,
    ignoreFocusOut: true,
  });
  if (typed !== undefined) await store.storeKey(profile, typed.trim());
  return typed !== undefined;
}
