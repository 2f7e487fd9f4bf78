import { McpServers, type McpOptions } from '../../../src/tools/mcp/servers';
import { SignInStore } from '../../../src/tools/mcp/sign-in-store';

export function createSignIns(secrets = new Map<string, string>()): SignInStore {
  return new SignInStore({
    get: async (key) => secrets.get(key),
    store: async (key, value) => void secrets.set(key, value),
    delete: async (key) => void secrets.delete(key),
  });
}

export function createServers(options: Partial<McpOptions> = {}): McpServers {
  const environment = async () => ({});
  return new McpServers({ environment, signIns: createSignIns(), onChange() {}, ...options });
}
