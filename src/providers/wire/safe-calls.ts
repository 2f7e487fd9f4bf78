import { randomUUID } from 'node:crypto';
import { tryParse } from '../../common/json';
import { getCalls, type Block } from '../../kernel/message';
import type { Provider } from '../../kernel/provider';

/** The tightest limits of any API, as the next step may go to another one. */
const MAX_ID_LENGTH = 40;
const MAX_NAME_LENGTH = 64;

const plain = (text: string) => text.replace(/[^\w-]/g, '-');

/** Gives each call a unique id and a name that every API takes, and marks a call that was cut. */
export function withSafeCalls(provider: Provider): Provider {
  return {
    async reply(request, options) {
      const reply = await provider.reply(request, options);
      const given = new Set<string>();
      const isTaken = (id: string) =>
        given.has(id) ||
        request.messages.some((past) => getCalls(past).some((call) => call.id === id));
      const blocks = reply.blocks.map((block): Block => {
        if (block.type !== 'tool_call') return block;
        let id = plain(block.id);
        if (!id || id.length > MAX_ID_LENGTH || isTaken(id)) id = randomUUID();
        given.add(id);
        const name = plain(block.name).slice(0, MAX_NAME_LENGTH) || 'unnamed';
        const cut = reply.stop === 'length' && tryParse(block.input) === undefined;
        return { ...block, id, name, ...(cut && { cut }) };
      });
      return { ...reply, blocks };
    },
  };
}
