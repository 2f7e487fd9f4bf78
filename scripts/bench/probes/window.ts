import { homedir } from 'node:os';
import { openWindow } from '../../../test/support/conversations';
import { scratchWorkspace } from '../../../test/support/fake-editor';

/** Loupe without the editor, on an empty folder. */
export function windowOn(baseUrl: string, contextWindow: number) {
  const profile = { name: 'bench', provider: 'openai-compatible', model: 'bench' };
  return openWindow(homedir(), scratchWorkspace(), { ...profile, baseUrl, contextWindow });
}
