import { hash } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { head } from '../../common/clip';
import type { ToolOutput } from '../../kernel/tool';

/** The longest name that every provider accepts. */
const MAX_NAME_CHARS = 64;

type Schema = Record<string, unknown>;

/** Gives each tool a safe name. One that is too long or would be shared ends in a hash. */
export function named<T extends { server: string; tool: string }>(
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

/**
 * Providers refuse a whole request over a choice at a schema's root or an array without `items`.
 * Loosening is safe, because the server checks its own input.
 */
export function portableSchema(schema: Schema): Schema {
  const { oneOf, anyOf, allOf, ...rest } = { ...referenced(schema, schema), ...schema };
  const parts = ([oneOf, anyOf, allOf, schema].flat() as (Schema | undefined)[]).flatMap((part) => [
    part,
    referenced(schema, part),
  ]);
  const all = parts.flatMap((part) => Object.entries((part?.properties ?? {}) as Schema));
  const properties = all.map(([name]) => {
    const versions = all.filter(([other]) => other === name).map(([, version]) => version);
    const distinct = [...new Map(versions.map((each) => [JSON.stringify(each), each])).values()];
    return [name, distinct.length > 1 ? { anyOf: distinct } : distinct[0]] as const;
  });
  const root: Schema = { ...rest, type: 'object', properties: Object.fromEntries(properties) };
  for (const keyword of ['$schema', '$ref', 'enum', 'not']) delete root[keyword];
  return JSON.parse(JSON.stringify(root), (_, value: Schema | null) =>
    [value?.type].flat().includes('array') ? { items: {}, ...value } : value,
  ) as Schema;
}

/** What `part` points to among the schema's own definitions. */
function referenced(schema: Schema, part?: Schema): Schema | undefined {
  const [, group = '', name = ''] = /^#\/(\$defs|definitions)\/(.+)/.exec(String(part?.$ref)) ?? [];
  return (schema[group] as Record<string, Schema> | undefined)?.[name];
}

export function toToolOutput(result: CallToolResult, maxChars: number): ToolOutput {
  const text =
    result.content.map(formatContent).join('\n') ||
    JSON.stringify(result.structuredContent) ||
    'Done.';
  const cut = `\n[Cut from ${text.length} characters. Ask for less.]`;
  return {
    text: text.length > maxChars ? head(text, maxChars - cut.length) + cut : text,
    status: result.isError ? 'error' : 'ok',
  };
}

function formatContent(block: CallToolResult['content'][number]): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'resource':
      return 'text' in block.resource ? block.resource.text : `[Binary: ${block.resource.uri}]`;
    case 'resource_link':
      return `${block.name}: ${block.uri}`;
    case 'image':
    case 'audio':
      return `[${block.mimeType} content, which cannot be shown]`;
  }
}
