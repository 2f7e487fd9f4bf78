import assert from 'node:assert/strict';
import fc from 'fast-check';
import { named, portableSchema } from '../../../src/tools/mcp/adapt';

describe('an MCP tool as a model sees it', () => {
  it('has a name that is safe and its own', () => {
    const unit = fc.constantFrom('a', '_', '.', '资', 'b'.repeat(40));
    const text = fc.string({ unit, maxLength: 3 });
    const tools = fc.uniqueArray(fc.record({ server: text, tool: text }), {
      selector: (tool) => JSON.stringify(tool),
    });
    const property = fc.property(tools, (list) => {
      const names = named(list).map(({ name }) => name);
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
});
