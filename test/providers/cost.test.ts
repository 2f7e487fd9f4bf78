import assert from 'node:assert/strict';
import { calcPrice } from '@pydantic/genai-prices';
import type { Usage } from '../../src/kernel/message';
import { withCost } from '../../src/providers/catalog/cost';
import type { Profile } from '../../src/providers/profile';

const used: Usage = { input: 10_000, output: 1_000, cacheRead: 6_000, cacheWrite: 2_000 };

/** The provider is a stand-in, so no address in a profile is ever contacted. */
async function priceUsage(profile: Partial<Profile>, usage = used) {
  const provider = withCost(
    { reply: async () => ({ blocks: [], stop: 'end', usage }) },
    { name: 'test', provider: 'anthropic', model: 'claude-sonnet-4-5', ...profile },
  );
  const options = { signal: new AbortController().signal, emit: () => undefined };
  const reply = await provider.reply({ system: '', tools: [], messages: [] }, options);
  return reply.usage;
}

/** Nothing for an estimate. */
async function costOf(profile: Partial<Profile>, usage = used): Promise<number | undefined> {
  const { cost, estimated } = (await priceUsage(profile, usage))!;
  return estimated ? undefined : cost;
}

describe('withCost', () => {
  it("keeps the server's own figure, even zero.", async () => {
    assert.equal(await costOf({ price: { input: 1, output: 1 } }, { ...used, cost: 0 }), 0);
  });

  it("prefers the profile's price, where cached tokens cost as input unless priced.", async () => {
    assert.equal(await costOf({ price: { input: 2, output: 10 } }), 0.03);
    const price = { input: 2, output: 10, cacheRead: 0.5, cacheWrite: 4 };
    assert.equal(await costOf({ price }), 0.025);
  });

  it('prices fresh, cached and output tokens from the table.', async () => {
    const expected = (2_000 * 3 + 6_000 * 0.3 + 2_000 * 3.75 + 1_000 * 15) / 1e6;
    for (const model of ['claude-sonnet-4-5', 'claude-sonnet-4-5-20250929']) {
      assert.equal((await costOf({ model }))?.toFixed(8), expected.toFixed(8));
    }
  });

  it('knows a vendor by its endpoint.', async () => {
    for (const [baseUrl, model] of [
      ['https://api.openai.com/v1', 'gpt-5-2025-08-07'],
      ['https://api.deepseek.com', 'deepseek-chat'],
      ['https://openrouter.ai/api/v1', 'anthropic/claude-3.5-haiku'],
      ['https://generativelanguage.googleapis.com/v1beta/openai/', 'models/gemini-2.5-pro'],
    ]) {
      assert.ok(await costOf({ provider: 'openai-compatible', baseUrl, model }), model);
    }
  });

  it("does not give a newer model an older one's price.", async () => {
    const model = 'claude-opus-4-10';
    const loose = calcPrice({ input_tokens: 1 }, model, { providerId: 'anthropic' });
    assert.equal(loose?.model.id, 'claude-opus-4-1');
    assert.equal(await costOf({ model }), undefined);
  });

  it('estimates a hosted model without a listed price at a cautious rate.', async () => {
    const cost = (2_000 * 10 + 6_000 * 1 + 2_000 * 12.5 + 1_000 * 50) / 1e6;
    for (const profile of [
      { model: 'claude-opus-9' },
      { baseUrl: 'https://api.anthropic.com.example' },
      { provider: 'openai', model: 'gpt-5-nano', baseUrl: 'https://a.openai.azure.com/openai/v1' },
      { baseUrl: 'http://127.0.0.1:4000' },
      { baseUrl: 'http://127.0.0.1:4000', model: 'us.anthropic.claude-opus-9-v1:0' },
      { baseUrl: 'http://100.128.0.1', model: 'qwen3' },
    ]) {
      assert.deepEqual(await priceUsage(profile), { ...used, cost, estimated: true });
    }
  });

  it('gives no cost to a model on the user’s own hardware, or to one of the editor’s.', async () => {
    const baseUrl = 'http://127.0.0.1:8080';
    for (const profile of [
      { baseUrl, model: 'qwen3' },
      { baseUrl, model: 'gpt-oss-20b' },
      { baseUrl: 'http://100.101.2.3:8080', model: 'qwen3' },
      { baseUrl: 'https://gpu.tail1.ts.net', model: 'qwen3' },
      { baseUrl: 'https://ollama.example', model: 'qwen3', truncates: true as const },
      { provider: 'vscode' },
    ]) {
      assert.deepEqual(await priceUsage(profile), used);
    }
  });

  it('keeps the reply when its counts do not add up.', async () => {
    assert.equal(await costOf({}, { input: 1, output: 1, cacheRead: 50 }), undefined);
  });
});
