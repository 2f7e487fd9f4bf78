import assert from 'node:assert/strict';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { toToolOutput } from '../../../src/tools/mcp/result';

const convert = (result: CallToolResult) =>
  toToolOutput(result, { maxChars: 1_000, signal: new AbortController().signal, redact: String });
const read = async (text: string, structuredContent: unknown) =>
  (await convert({ content: [{ type: 'text', text }], structuredContent })).text;

describe('The result of an MCP tool', () => {
  it('has its structured content beside a summary, but never the same twice', async () => {
    assert.equal(await read('Found 12.', { ids: [1, 2] }), 'Found 12.\n{"ids":[1,2]}');
    assert.equal(await read('{ "b": 2, "a": 1 }', { a: 1, b: 2 }), '{ "b": 2, "a": 1 }');
    assert.equal(await read('hello', { result: 'hello' }), 'hello');
    assert.equal(await read('[1, 2]', { result: [1, 2] }), '[1, 2]');
    assert.equal((await convert({ content: [], structuredContent: { a: 1 } })).text, '{"a":1}');
  });

  it('keeps its text when an image is damaged', async () => {
    const image = { type: 'image', mimeType: 'image/png', data: 'AAAA' } as const;
    assert.deepEqual(await convert({ content: [{ type: 'text', text: 'Taken.' }, image] }), {
      status: 'ok',
      text: 'Taken.\n[An image is left out. It is not a PNG, JPEG, GIF or WebP image.]',
    });
  });
});
