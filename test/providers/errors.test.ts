import assert from 'node:assert/strict';
import type { Message } from '../../src/kernel/message';
import { classify } from '../../src/providers/transport/classify';
import type { ProviderError } from '../../src/providers/transport/errors';
import { explainFault, explainThrown } from '../../src/providers/transport/explain';
import { readFault } from '../../src/providers/transport/fault';
import { requestOf, user } from './asking';

const profile = { name: 'p', provider: 'openai', model: 'Phi-4-multimodal', contextWindow: 8000 };
const IMAGE: Message = {
  role: 'user',
  blocks: [{ type: 'image', mediaType: 'image/png', base64: 'AA==' }],
};
const LARGE = user('word '.repeat(4000));

const respond = (status: number) => new Response(null, { status });
const findKind = (status: number, error: unknown, message = user('Hi')) =>
  classify(readFault({ error }, respond(status)), profile, requestOf([message]));
const explain = (status: number, body: unknown) =>
  explainFault({ profile }, body, respond(status)) as ProviderError;

describe('A server’s error', () => {
  it('is an overflow in the words of each server', () => {
    for (const message of [
      'the request exceeds the available context size',
      'The number of tokens to keep is greater than the context length',
      'The input token count (9) exceeds the maximum number of tokens allowed (8)',
      'Your request exceeded model token limit: 262144',
      'Input is too long for requested model.',
    ]) {
      assert.equal(findKind(400, { message }), 'overflow', message);
    }
    assert.equal(findKind(429, 'Rate limit: maximum context length a minute'), 'rate');
  });

  it('is an overflow in any words when the request is large, unless it blames something else', () => {
    const message = '输入长度超过模型上限';
    assert.equal(findKind(400, { message }, LARGE), 'overflow');
    assert.equal(findKind(400, { message }), 'other');
    assert.equal(findKind(400, { message, param: 'tools[3].name' }, LARGE), 'other');
    assert.equal(findKind(400, { message, code: 'content_filter' }, LARGE), 'other');
    assert.equal(findKind(500, { message }, LARGE), 'outage');
    for (const [error, kind] of [
      [{ message: 'You have reached your specified API usage limits.' }, 'quota'],
      [{ message: 'Failed to call a function.', code: 'tool_use_failed' }, 'outage'],
      [{ message: 'Output blocked by content filtering policy' }, 'other'],
      [{ message: 'User location is not supported.', status: 'FAILED_PRECONDITION' }, 'other'],
      [{ message: 'tools.13.custom.input_schema: JSON schema is invalid.' }, 'schema'],
      [{ message: "Item with id 'rs_1' not found.", param: 'input' }, 'staleThinking'],
    ] as const) {
      assert.equal(findKind(400, error, LARGE), kind, error.message);
    }
  });

  it('goes by its status before its words', () => {
    for (const message of [
      'Phi-4-multimodal is busy',
      'Image input is not supported right now',
      'Upstream said: invalid api key',
      'maximum context length service is down',
    ]) {
      assert.equal(findKind(503, { message }, IMAGE), 'outage', message);
    }
  });

  it('is about images only if it says so and the request has one', () => {
    for (const [status, message] of [
      [400, 'unknown variant `image_url`, expected `text`'],
      [400, 'Invalid content type. image_url is only supported by certain models.'],
      [400, 'Phi-4-multimodal is not a multimodal model'],
      [404, 'No endpoints found that support image input'],
      [500, 'image input is not supported - hint: you may need to provide the mmproj'],
      [500, 'this model is missing data required for image input'],
    ] as const) {
      assert.equal(findKind(status, { message }, IMAGE), 'images', message);
      assert.notEqual(findKind(status, { message }), 'images', message);
    }
    assert.equal(findKind(400, 'Phi-4-multimodal does not support seed', IMAGE), 'other');
    for (const message of ['Image exceeds 5 MB maximum', 'The image format is not supported']) {
      assert.equal(findKind(400, { message }, IMAGE), 'badImage', message);
    }
  });

  it('is final for every kind of exhausted quota, but not for a ramp limit', () => {
    const isTransient = (error_code: string) =>
      explain(429, { error: { details: { error_code } } }).transient;
    const final = [
      'enforced_spend_limit_reached',
      'credit_balance_exhausted',
      'organization_usage_limit_exceeded',
      'project_spend_limit_exceeded',
    ];
    assert.deepEqual([...final, 'ramp_limit_exceeded'].filter(isTransient), [
      'ramp_limit_exceeded',
    ]);
  });

  it('is read from inside Gemini’s array', () => {
    assert.match(
      explain(400, [{ error: { message: 'API key not valid.' } }]).message,
      /Set a valid key\. \(API key not valid/,
    );
  });

  it('shows the cause that OpenRouter quotes, and is classed by it', () => {
    const wrap = (raw: string) => ({ message: 'Provider returned error', metadata: { raw } });
    assert.match(explain(400, { error: wrap('Bad tool name') }).message, /error: Bad tool name/);
    const quoted = JSON.stringify({ error: { code: 'context_length_exceeded', message: 'No.' } });
    assert.equal(findKind(400, wrap(quoted)), 'overflow');
  });

  it('tells how long to wait in its body', () => {
    const errors = [
      { details: [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '13s' }] },
      { message: 'Please try again in 1m2.5s.' },
      { message: 'Please try again in 820ms.' },
      { message: 'Please retry after 20 seconds.' },
      { message: 'Please try again later.' },
    ];
    assert.deepEqual(
      errors.map((error) => explain(429, [{ error }]).retryAfterMs),
      [13_000, 62_500, 820, 20_000, undefined],
    );
  });

  it('names the deployment and the path on Azure', () => {
    const azure = { ...profile, baseUrl: 'https://a.openai.azure.com/v1' };
    const { message } = explainFault({ profile: azure }, {}, respond(404));
    assert.match(message, /No deployment is named .* must end in \/openai\/v1/);
  });
});

describe('A failure of the network', () => {
  const fail = (code: string, messages: Message[]) => {
    const cause = Object.assign(new Error(`${code} concert.example`), { code });
    const attempt = { profile, request: requestOf(messages) };
    return explainThrown(attempt, new TypeError('fetch failed', { cause })) as ProviderError;
  };

  it('is retried once the server has answered, and before that blames the address', () => {
    const begun = [user('Hi'), { ...user('Yes?'), role: 'assistant' } as const, user('More')];
    for (const code of ['ENOTFOUND', 'ENETUNREACH', 'EHOSTUNREACH']) {
      assert.equal(fail(code, begun).transient, true);
      assert.equal(fail(code, [user('Hi')]).transient, false);
      assert.match(fail(code, [user('Hi')]).message, /^Cannot reach/);
    }
  });

  it('is called silence when Node gives up waiting', () => {
    assert.match(fail('UND_ERR_BODY_TIMEOUT', []).message, /sent nothing for 300 seconds/);
  });
});
