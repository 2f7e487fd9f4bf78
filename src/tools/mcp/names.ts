import { hash } from 'node:crypto';

/** The longest name that every provider accepts. */
const MAX_NAME_CHARS = 64;

/** Gives each tool a safe name. One that is too long or would be shared ends in a hash. */
export function nameTools<T extends { server: string; tool: string }>(
  tools: readonly T[],
): (T & { name: string })[] {
  const plain = ({ server, tool }: T): string => `mcp_${server}_${tool}`.replace(/[^\w-]/g, '_');
  const names = tools.map(plain);
  return tools.map((one) => {
    const name = plain(one);
    const unique = names.indexOf(name) === names.lastIndexOf(name);
    if (unique && name.length <= MAX_NAME_CHARS) return { ...one, name };
    const digest = hash('sha256', `${one.server}\0${one.tool}`);
    return { ...one, name: `${name.slice(0, MAX_NAME_CHARS - 9)}_${digest.slice(0, 8)}` };
  });
}
