import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Host } from '../../src/app/host';

/** A host in memory, but for its storage. Set its settings by their names without `loupe.`. */
export function createTestHost(user: Record<string, unknown> = {}) {
  const storage = realpathSync.native(mkdtempSync(join(tmpdir(), 'loupe-host-')));
  const local: Record<string, unknown> = {};
  const workspace: Record<string, unknown> = {};
  const keys = new Map<string, string>();
  const state = new Map<string, unknown>();
  const notices: string[] = [];
  const host: Host = {
    storage,
    settings: {
      // As JSON, like a settings file.
      read: (name) =>
        JSON.parse(
          JSON.stringify({ user: user[name], local: local[name], workspace: workspace[name] }),
        ),
      write: async (name, value) => void (user[name] = value),
    },
    secrets: {
      get: async (key) => keys.get(key),
      store: async (key, value) => void keys.set(key, value),
      delete: async (key) => void keys.delete(key),
    },
    state: { get: (key) => state.get(key), update: async (key, to) => void state.set(key, to) },
    env: { HOME: storage, SHELL: '/bin/sh', PATH: `${dirname(process.execPath)}:/usr/bin:/bin` },
    consent: async () => false,
    notify: (_level, text) => void notices.push(text),
  };
  const remove = () => rmSync(storage, { recursive: true, force: true });
  return Object.assign(host, { user, local, workspace, keys, notices, remove });
}
