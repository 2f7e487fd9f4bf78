import { unescape } from 'node:querystring';
import { isRecord } from '../../common/json';

type Schema = Record<string, unknown>;

const MAX_DEPTH = 32;
/** What Anthropic takes as the name of a parameter. It does not check those further down. */
const SAFE_NAME = /^[\w.-]{1,64}$/;
const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];
const CHOICES = ['anyOf', 'oneOf', 'allOf'];

const isText = (value: unknown) => typeof value === 'string';
const isCount = (value: unknown) => Number.isInteger(value) && Number(value) >= 0;
const isFlag = (value: unknown) => typeof value === 'boolean';

/** The keywords that hold no schema, each with the values that draft 2020-12 allows. */
const PLAIN_KEYWORDS = new Map<string, (value: unknown) => boolean>([
  ['title', isText],
  ['description', isText],
  ['format', isText],
  ['default', () => true],
  ['const', () => true],
  ['examples', Array.isArray],
  ['enum', (value) => Array.isArray(value) && value.length > 0],
  ['minimum', Number.isFinite],
  ['maximum', Number.isFinite],
  ['exclusiveMinimum', Number.isFinite],
  ['exclusiveMaximum', Number.isFinite],
  ['minLength', isCount],
  ['maxLength', isCount],
  ['minItems', isCount],
  ['maxItems', isCount],
  ['uniqueItems', isFlag],
  ['nullable', isFlag],
]);

export interface PortableSchema {
  schema: Schema;
  /** Gives the parameters back the names that the server knows. */
  restoreNames: (input: unknown) => Record<string, unknown>;
}

/**
 * A provider refuses the whole request over one schema that it dislikes. So the schema is built anew
 * from what all of them take. Loosening is safe, because the server checks its own input.
 */
export function toPortableSchema(original: Schema): PortableSchema {
  const builder = new SchemaBuilder(original);
  const { properties = {}, required, ...rest } = builder.build(flattenRoot(original));
  const names = chooseSafeNames(Object.keys(properties as Schema));
  const originals = new Map([...names].map(([name, safe]) => [safe, name]));
  const schema: Schema = { ...rest, type: 'object', properties: renameKeys(properties, names) };
  if (Array.isArray(required)) schema.required = required.map((name: string) => names.get(name));
  const definitions = builder.buildDefinitions();
  if (Object.keys(definitions).length > 0) schema.$defs = definitions;
  return { schema, restoreNames: (input) => renameKeys(input, originals) };
}

/** The root must be a plain object, so it takes the properties of all its choices. */
function flattenRoot(schema: Schema): Schema {
  const root = { ...findTarget(schema, schema.$ref), ...schema };
  const parts = [...CHOICES.flatMap((keyword) => root[keyword]), schema]
    .filter(isRecord)
    .flatMap((part) => [part, findTarget(schema, part.$ref)]);
  const versions = new Map<string, Map<string, unknown>>();
  for (const [name, version] of parts.flatMap((part) => listEntries(part?.properties))) {
    const known = versions.get(name) ?? new Map<string, unknown>();
    versions.set(name, known.set(JSON.stringify(version), version));
  }
  const properties = [...versions].map(([name, known]) => {
    const anyOf = [...known.values()];
    return [name, anyOf.length > 1 ? { anyOf } : anyOf[0]] as const;
  });
  const { description, required, additionalProperties, patternProperties } = root;
  const kept = { description, required, additionalProperties, patternProperties };
  return { ...kept, type: 'object', properties: Object.fromEntries(properties) };
}

class SchemaBuilder {
  /** The name under `$defs` of each part that a reference points to. */
  private readonly targets = new Map<Schema, string>();

  constructor(private readonly root: Schema) {}

  build(part: unknown, depth = 0): Schema {
    if (!isRecord(part) || depth > MAX_DEPTH) return {};
    const build = (inner: unknown) => this.build(inner, depth + 1);
    const schema: Schema = {};
    const named = [part.type]
      .flat()
      .filter(isText)
      .map((type) => type.toLowerCase());
    const types = [...new Set(named)];
    if (types.length > 0 && types.every((type) => TYPES.includes(type))) {
      schema.type = types.length > 1 ? types : types[0];
    }
    for (const [keyword, value] of Object.entries(part)) {
      if (PLAIN_KEYWORDS.get(keyword)?.(value)) schema[keyword] = value;
      if (CHOICES.includes(keyword) && isFilledList(value)) schema[keyword] = value.map(build);
    }
    // Each provider has its own dialect of patterns, and refuses the others.
    if (isText(part.pattern)) {
      schema.description = [schema.description, `Pattern: ${part.pattern}`]
        .filter(isText)
        .join('\n');
    }
    if (isRecord(part.properties)) Object.assign(schema, buildProperties(part, build));
    const others = part.patternProperties ? undefined : part.additionalProperties;
    if (isFlag(others)) schema.additionalProperties = others;
    if (isRecord(others)) schema.additionalProperties = build(others);

    // Draft 7 wrote a tuple as a list under `items`.
    const tuple = part.prefixItems ?? part.items;
    if (isFilledList(tuple)) schema.prefixItems = tuple.map(build);
    if (types.includes('array') || part.items) schema.items = build(part.items);

    const target = findTarget(this.root, part.$ref);
    if (target) schema.$ref = `#/$defs/${this.nameTarget(target, String(part.$ref))}`;
    return schema;
  }

  /** Building one may add more, which the loop then reaches. */
  buildDefinitions(): Schema {
    const built: [string, Schema][] = [];
    for (const [target, name] of this.targets) built.push([name, this.build(target)]);
    return Object.fromEntries(built);
  }

  private nameTarget(target: Schema, reference: string): string {
    const name =
      this.targets.get(target) ??
      makeSafeName(reference.split('/').at(-1) ?? '', new Set(this.targets.values()));
    this.targets.set(target, name);
    return name;
  }
}

function buildProperties(part: Schema, build: (inner: unknown) => Schema): Schema {
  const entries = listEntries(part.properties).map(
    ([name, inner]) => [name, build(inner)] as const,
  );
  const properties = Object.fromEntries(entries);
  const listed = Array.isArray(part.required) ? part.required.filter(isText) : [];
  const required = [...new Set(listed)].filter((name) => Object.hasOwn(properties, name));
  return required.length > 0 ? { properties, required } : { properties };
}

/** Follows a JSON pointer within the schema. A reference to anything else gives nothing. */
function findTarget(root: Schema, reference: unknown): Schema | undefined {
  if (!isText(reference) || !/^#(\/|$)/.test(reference)) return undefined;
  const steps = reference.split('/').slice(1);
  const target = steps.reduce<unknown>((part, step) => {
    const key = unescape(step).replaceAll('~1', '/').replaceAll('~0', '~');
    return part instanceof Object && Object.hasOwn(part, key) ? (part as Schema)[key] : undefined;
  }, root);
  return isRecord(target) ? target : undefined;
}

function chooseSafeNames(names: string[]): Map<string, string> {
  const taken = new Set(names.filter((name) => SAFE_NAME.test(name)));
  return new Map(
    names.map((name) => {
      const safe = SAFE_NAME.test(name) ? name : makeSafeName(name, taken);
      taken.add(safe);
      return [name, safe];
    }),
  );
}

function makeSafeName(name: string, taken: Set<string>): string {
  const stem = name.replace(/[^\w.-]/g, '_').slice(0, 56) || '_';
  let safe = stem;
  for (let count = 2; taken.has(safe); count++) safe = `${stem}_${count}`;
  return safe;
}

function renameKeys(object: unknown, names: Map<string, string>): Schema {
  return Object.fromEntries(
    listEntries(object).map(([key, value]) => [names.get(key) ?? key, value]),
  );
}

function listEntries(value: unknown): [string, unknown][] {
  return isRecord(value) ? Object.entries(value) : [];
}

function isFilledList(value: unknown): value is unknown[] {
  return Array.isArray(value) && value.length > 0;
}
