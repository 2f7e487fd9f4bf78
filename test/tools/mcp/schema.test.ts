import assert from 'node:assert/strict';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/client/validators/ajv';
import fc from 'fast-check';
import { nameTools } from '../../../src/tools/mcp/names';
import { toPortableSchema } from '../../../src/tools/mcp/schema';

const portableSchema = (schema: Record<string, unknown>) => toPortableSchema(schema).schema;

describe('an MCP tool as a model sees it', () => {
  it('has a name that is safe and its own', () => {
    const unit = fc.constantFrom('a', '_', '.', '资', 'b'.repeat(40));
    const text = fc.string({ unit, maxLength: 3 });
    const tools = fc.uniqueArray(fc.record({ server: text, tool: text }), {
      selector: (tool) => JSON.stringify(tool),
    });
    const property = fc.property(tools, (list) => {
      const names = nameTools(list).map(({ name }) => name);
      assert.equal(new Set(names).size, list.length);
      for (const name of names) assert.match(name, /^mcp_[\w-]{1,60}$/);
    });
    fc.assert(property, { seed: 1 });
  });

  it('keeps every choice of a property, and the properties of a referenced part', () => {
    const [make, drop] = [{ const: 'make' }, { const: 'drop' }];
    const $defs = { drop: { properties: { action: drop, id: {} } } };
    const oneOf = [{ properties: { action: make, id: {} } }, { $ref: '#/$defs/drop' }];
    const { properties } = portableSchema({ $defs, oneOf });
    assert.deepEqual(properties, { action: { anyOf: [make, drop] }, id: {} });
  });

  it('has a plain object at the root of its schema, and items in every array', () => {
    const oneOf = [
      { properties: { a: { type: 'array' } }, required: ['a'] },
      { properties: { b: {} } },
    ];
    assert.deepEqual(portableSchema({ $schema: 'a', type: 'object', oneOf }), {
      type: 'object',
      properties: { a: { type: 'array', items: {} }, b: {} },
    });
  });

  it('has parameters with safe names, which the server gets back as it wrote them', () => {
    const properties = { $filter: { type: 'string' }, _filter: {}, 'page[size]': {} };
    const { schema, restoreNames } = toPortableSchema({
      properties,
      required: ['$filter', 'lost'],
    });
    assert.deepEqual(schema, {
      type: 'object',
      properties: { _filter_2: { type: 'string' }, _filter: {}, page_size_: {} },
      required: ['_filter_2'],
    });
    const input = { _filter_2: 'a', _filter: { page_size_: 1 }, other: 2 };
    assert.deepEqual(restoreNames(input), { $filter: 'a', _filter: { page_size_: 1 }, other: 2 });
  });

  it('has the tuples, references and patterns of older drafts in a form that all providers take', () => {
    const number = { type: 'number' };
    const node = { properties: { next: { $ref: '#/definitions/a%20node' } } };
    const properties = {
      pair: { type: 'array', items: [number, number], additionalItems: false },
      same: { $ref: '#/properties/pair/items/0' },
      tree: { $ref: '#/definitions/a%20node' },
      far: { $ref: 'https://schemas.test/a.json', description: 'Far' },
      old: { type: 'Number', required: true, minimum: 0, exclusiveMinimum: true },
      id: { type: 'string', pattern: '(?i)\\Aab' },
      type: { type: 'any', default: { type: 'array' } },
    };
    const tree = { $ref: '#/$defs/a_20node' };
    assert.deepEqual(portableSchema({ properties, definitions: { 'a node': node, unused: {} } }), {
      type: 'object',
      properties: {
        pair: { type: 'array', prefixItems: [number, number], items: {} },
        same: { $ref: '#/$defs/0' },
        tree,
        far: { description: 'Far' },
        old: { type: 'number', minimum: 0 },
        id: { type: 'string', description: 'Pattern: (?i)\\Aab' },
        type: { default: { type: 'array' } },
      },
      $defs: { 0: number, a_20node: { properties: { next: tree } } },
    });
  });

  it('has a valid schema, whatever the server gave', () => {
    const keywords = fc.constantFrom(
      ...[
        'type',
        'properties',
        'required',
        'items',
        'prefixItems',
        'anyOf',
        'allOf',
        '$ref',
        '$defs',
      ],
      ...[
        'enum',
        'minimum',
        'maxItems',
        'description',
        'pattern',
        'additionalProperties',
        '$a',
        '',
      ],
    );
    const leaf = fc.constantFrom(
      'array',
      'object',
      '$a',
      '#',
      '#/$defs/$a',
      '#/items',
      '(',
      -1.5,
      2,
      true,
      null,
    );
    const { part } = fc.letrec((tie) => ({
      value: fc.oneof({ maxDepth: 5 }, leaf, fc.array(tie('value'), { maxLength: 3 }), tie('part')),
      part: fc.dictionary(keywords, tie('value'), { maxKeys: 5 }),
    }));
    const isValid = new AjvJsonSchemaValidator().getValidator({
      $ref: 'https://json-schema.org/draft/2020-12/schema',
    });
    const property = fc.property(part, part, (root, inner) => {
      const schema = portableSchema({ properties: inner, ...(root as object) });
      assert.equal(isValid(schema).errorMessage, undefined);
      for (const name of Object.keys(schema.properties!)) assert.match(name, /^[\w.-]{1,64}$/);
      for (const [, name] of JSON.stringify(schema).matchAll(/"#\/\$defs\/([\w.-]+)"/g)) {
        assert.ok(Object.hasOwn(schema.$defs!, name!));
      }
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
    assert.equal(isValid({ items: [{}] }).valid, false);
  });
});
