import { denial } from '../../common/question';
import { Denied, onlyReads, type Tool } from '../../kernel/tool';
import type { Services } from '../services';

/** The user may switch to Ask in the middle of a run, even while a call waits for approval. */
export function withReadOnly(tool: Tool, readOnly: () => boolean): Tool {
  return {
    ...tool,
    run(input, call) {
      const check = (): void => {
        if (!readOnly() || onlyReads(tool, input)) return;
        throw new Denied('You can only read here. Describe the change instead of making it.');
      };
      check();
      return tool.run(input, { ...call, untimed: (wait) => call.untimed(wait).finally(check) });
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
        if (!answer.allow) throw denial('call', answer.reason);
        if (answer.always) await services.allow('allowedTools', [name]);
      }
      return tool.run(input, call);
    },
  };
}
