import { Client } from '@modelcontextprotocol/client';
import * as z from 'zod/mini';

const orNothing = <T extends z.ZodMiniType>(schema: T) => z.catch(z.optional(schema), undefined);
const record = z.record(z.string(), z.unknown());

const TOOL_LIST = z.looseObject({
  nextCursor: orNothing(z.string()),
  tools: z.array(
    z.looseObject({
      name: z.string(),
      description: orNothing(z.string()),
      inputSchema: z.catch(
        z.looseObject({ properties: orNothing(record), required: orNothing(z.array(z.string())) }),
        {},
      ),
      outputSchema: orNothing(record),
    }),
  ),
});

/** The library refuses all of a server's tools if one has, say, `{}` for its schema. */
export class TolerantClient extends Client {
  override request(request: { method: string }, ...rest: unknown[]): Promise<never> {
    const send = super.request.bind(this) as (...input: unknown[]) => Promise<never>;
    if (request.method !== 'tools/list') return send(request, ...rest);
    return send(request, TOOL_LIST, rest.at(-1));
  }
}
