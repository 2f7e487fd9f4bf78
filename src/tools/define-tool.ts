import * as z from 'zod/mini';
import type { Tool, ToolContext, ToolOutput } from '../kernel/tool';

/** A tool without what its row in the table says. */
export interface ToolDefinition extends Omit<Tool, 'name' | 'readOnly'> {
  /** For a tool whose calls differ in access. */
  readOnly?: (input: unknown) => boolean;
}

interface Definition<Shape extends z.core.$ZodShape> extends Omit<
  ToolDefinition,
  'schema' | 'run'
> {
  input: Shape;
  /** A right call, shown to the model after a wrong one. It costs nothing in the prompt. */
  example: z.input<z.ZodMiniObject<Shape>>;
  /** For required fields that a model leaves out, where only one value can be meant. */
  assumed?: Partial<z.input<z.ZodMiniObject<Shape>>>;
  run(input: z.output<z.ZodMiniObject<Shape>>, call: ToolContext): Promise<ToolOutput | string>;
}

/** Makes a tool whose schema and input check come from one definition. */
export function defineTool<Shape extends z.core.$ZodShape>(
  definition: Definition<Shape>,
): ToolDefinition {
  const { input, example, assumed, ...tool } = definition;
  const parser = z.object(input);
  const { properties = {}, required } = z.toJSONSchema(parser, { io: 'input' });
  return {
    ...tool,
    schema: { type: 'object', properties, ...(required && { required }) },
    async run(raw, call) {
      const parsed = parser.safeParse(forgiven(raw, properties, assumed));
      if (!parsed.success) {
        const faults = parsed.error.issues.map(describeIssue).join('; ');
        throw new Error(`Bad input: ${faults}. A right call: ${JSON.stringify(example)}`);
      }
      const output = await definition.run(parsed.data, call);
      return typeof output === 'string' ? { text: output } : output;
    },
  };
}

/** Small models quote numbers and booleans, and write null for what they leave out. */
function forgiven(
  raw: unknown,
  properties: Record<string, boolean | { type?: unknown }>,
  assumed = {},
): unknown {
  if (typeof raw !== 'object' || raw === null) return raw;
  const fields = Object.entries<unknown>({ ...assumed, ...raw }).map(([name, value]) => {
    const property = properties[name];
    const type = typeof property === 'object' ? property.type : undefined;
    if (typeof value !== 'string') return [name, value ?? undefined];
    if (type === 'number' && /^\d+$/.test(value)) return [name, Number(value)];
    if (type === 'boolean' && /^(true|false)$/i.test(value)) return [name, /true/i.test(value)];
    return [name, value];
  });
  return Object.fromEntries(fields);
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const field = issue.path.join('.') || 'the input';
  if (issue.code === 'invalid_type') return `${field} must be of type ${issue.expected}`;
  if (issue.code === 'invalid_value') return `${field} must be one of ${issue.values.join(', ')}`;
  if (issue.code === 'too_small') return `${field} is too small (minimum ${issue.minimum})`;
  if (issue.code === 'too_big') return `${field} is too large (maximum ${issue.maximum})`;
  return `${field} is not valid`;
}
