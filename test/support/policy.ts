import type { Guards } from '../../src/policy/decide';
import { Policy } from '../../src/policy/policy';

/** The real policy over `guards`, which may be changed at any time. "Always" adds to their lists. */
export function policyOver(guards: Partial<Guards>, ask, more = {}): Policy {
  const read = (): Guards => ({
    isReadOnly: false,
    edits: 'ask',
    commands: { allow: [], deny: [] },
    sandbox: 'read',
    allowedTools: [],
    allowedHosts: [],
    ...guards,
  });
  return new Policy({
    guards: read,
    grants: { edits: false, sandboxed: false },
    ask,
    async save(setting, items) {
      const { allowedTools, allowedHosts, commands } = read();
      const lists = { allowedTools, 'web.allow': allowedHosts, 'commands.allow': commands.allow };
      lists[setting].push(...items);
    },
    ...more,
  });
}
