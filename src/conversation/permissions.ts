import { Denied, onlyReads, type Tool } from '../kernel/tool';
import type { Services } from './services';

/** Checked at each call, since the user may switch to Ask in the middle of a run. */
export function withReadOnly(tool: Tool, readOnly: () => boolean): Tool {
  return {
    ...tool,
    run(input, call) {
      if (!readOnly() || onlyReads(tool, input)) return tool.run(input, call);
      throw new Denied('You can only read here. Describe the change instead of making it.');
    },
  };
}

/** For a tool from outside, whose effects Loupe cannot see. */
export function withConsent(tool: Tool, services: Services): Tool {
  if (tool.readOnly === true) return tool;
  const { name } = tool;
  return {
    ...tool,
    async run(input, call) {
      if (!services.settings().allowedTools.includes(name)) {
        const shown = JSON.stringify(input, null, 2);
        const answer = await services.ask({ kind: 'tool', name, input: shown }, call);
        if (!answer.allow) {
          throw new Denied(`The user denied this call. ${answer.reason ?? ''}`.trim());
        }
        if (answer.always) await services.allow('allowedTools', [name]);
      }
      return tool.run(input, call);
    },
  };
}
