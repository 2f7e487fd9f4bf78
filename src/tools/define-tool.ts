import * as z from 'zod/mini';
import { toError } from '../kernel/events';
import type { ParsedCall, RunMany, Tool, ToolContext, ToolOutput } from '../kernel/tool';
import { asBatchOfOne } from './wrap-tool';

/** A tool without what its row in the table says. */
export interface ToolDefinition extends Omit<Tool, 'name' | 'readOnly'> {
  /** For a tool whose calls differ in access. */
  readOnly?: (input: unknown) => boolean;
}

interface InputDefinition<Shape extends z.core.$ZodShape> {
  input: Shape;
  /** A right call, shown to the model after a wrong one. It costs nothing in the prompt. */
  example: z.input<z.ZodMiniObject<Shape>>;
  /** For required fields that a model leaves out, where only one value can be meant. */
  assumed?: Partial<z.input<z.ZodMiniObject<Shape>>>;
}

interface Definition<Shape extends z.core.$ZodShape>
  extends InputDefinition<Shape>, Pick<ToolDefinition, 'description' | 'readOnly' | 'timeoutMs'> {
  run(input: z.output<z.ZodMiniObject<Shape>>, call: ToolContext): Promise<ToolOutput | string>;
}

interface BatchDefinition<Part> extends Pick<Tool, 'name' | 'description' | 'schema'> {
  batch: string;
  /** A throw fails that call alone. */
  parse(call: ParsedCall): Part;
  run(parts: Part[], call: ToolContext): ReturnType<RunMany>;
}

/** A schema and an input check from one definition. */
export function defineInput<Shape extends z.core.$ZodShape>(
  definition: InputDefinition<Shape>,
): { schema: Tool['schema']; parse: (raw: unknown) => z.output<z.ZodMiniObject<Shape>> } {
  const { input, example, assumed } = definition;
  const parser = z.object(input);
  const { properties = {}, required } = z.toJSONSchema(parser, { io: 'input' });
  const parse = (raw: unknown) => {
    const parsed = parser.safeParse(forgiven(raw, properties, assumed));
    if (parsed.success) return parsed.data;
    const faults = parsed.error.issues.map(describeIssue).join('; ');
    throw new Error(`Bad input: ${faults}. A right call: ${JSON.stringify(example)}`);
  };
  return { schema: { type: 'object', properties, ...(required && { required }) }, parse };
}

export function defineTool<Shape extends z.core.$ZodShape>(
  definition: Definition<Shape>,
): ToolDefinition {
  const { input, example, assumed, ...tool } = definition;
  const { schema, parse } = defineInput(definition);
  return {
    ...tool,
    schema,
    async run(raw, call) {
      const output = await definition.run(parse(raw), call);
      return typeof output === 'string' ? { text: output } : output;
    },
  };
}

/** Makes a tool whose consecutive calls are one piece of work. */
export function defineBatchTool<Part>(definition: BatchDefinition<Part>): ToolDefinition {
  const { name, batch, description, schema } = definition;
  const runMany: RunMany = async (calls, context) => {
    const parsed = calls.map((call) => {
      try {
        return { id: call.id, part: definition.parse(call) };
      } catch (error) {
        return toError(error);
      }
    });
    const valid = parsed.flatMap((each) => (each instanceof Error ? [] : each));
    const parts = valid.map(({ part }) => part);
    // A question is shown at the first call that it is about.
    const callId = valid[0]?.id;
    const results = callId === undefined ? [] : await definition.run(parts, { ...context, callId });
    return parsed.map((each) => (each instanceof Error ? each : results[valid.indexOf(each)]!));
  };
  // A batch may be of any length, so each wait inside it has a limit of its own.
  const timeoutMs = Infinity;
  return { description, schema, batch, timeoutMs, runMany, run: asBatchOfOne(name, runMany) };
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
