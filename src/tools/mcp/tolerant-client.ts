import { Client } from '@modelcontextprotocol/client';
import * as z from 'zod/mini';

const orNothing = <T extends z.ZodMiniType>(schema: T) => z.catch(z.optional(schema), undefined);
const record = z.record(z.string(), z.unknown());

const TOOL = z.looseObject({
  name: z.string(),
  description: orNothing(z.string()),
  inputSchema: z.catch(record, {}),
  // The library would fail a call, even after the server has acted, over this schema.
  outputSchema: orNothing(z.never()),
});

const TOOL_LIST = z.looseObject({
  nextCursor: orNothing(z.string()),
  tools: z.pipe(
    z.array(orNothing(TOOL)),
    z.transform((tools) => tools.filter((tool) => tool !== undefined)),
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
