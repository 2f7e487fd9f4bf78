import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Overflow } from '../../src/kernel/provider';
import { connect } from '../../src/providers/connect';
import { embed } from '../../src/providers/embed';
import { parseProfile } from '../../src/providers/parse-profile';
import type { Profile } from '../../src/providers/profile';
import { isLocal } from '../../src/providers/transport/endpoint';
import { withRetry } from '../../src/providers/transport/retry';
import { FORMATS, type ScriptedReply } from '../support/model-server';
import { retrying } from '../support/retrying';
import { ask, servers, user } from './asking';

const impatient = (profile: Profile, key?: string) => withRetry(connect(profile, key), 1);

for (const format of FORMATS) {
  describe(`Faults over ${format}`, () => {
    const start = servers();

    it('retries what may pass, and keeps nothing of a failed attempt', async () => {
      const server = await start();
      const faults = [{ status: 429 }, { status: 529 }, 'drop', 'early-end', 'overloaded'] as const;
      server.script(...faults.map((fault): ScriptedReply => ({ text: 'Lost', fault })), {
        text: 'Kept',
      });
      const { text, events } = await ask(impatient(server.profile(format)));
      assert.equal(text, 'Kept');
      assert.deepEqual(
        events.flatMap((event) => (event.type === 'retry' ? event.attempt : [])),
        [1, 2, 3, 4, 5],
      );
    });

    it('gives up after five retries', async () => {
      const server = await start();
      server.respond(() => ({ fault: { status: 503 } }));
      await assert.rejects(ask(impatient(server.profile(format))), /overloaded/);
      assert.equal(server.hits.length, 6);
    });

    it('calls silence a stall', async () => {
      const server = await start();
      server.script({ text: 'Half', hang: true });
      const provider = connect(server.profile(format, { stallSeconds: 0.05 }), undefined);
      await assert.rejects(ask(provider), { transient: true, message: /sent nothing/ });
    });

    it('counts down from retry-after, until Stop', async () => {
      const server = await start();
      server.script({ fault: { status: 429, headers: { 'retry-after': '120' } } });
      const stop = new AbortController();
      let delayMs;
      const asking = ask(retrying(server.profile(format), undefined), undefined, {
        signal: stop.signal,
        emit(event) {
          if (event.type === 'retry') delayMs = event.delayMs;
          stop.abort();
        },
      });
      await assert.rejects(asking, { name: 'AbortError' });
      assert.equal(delayMs, 120_000);
    });

    it('rejects on Stop in mid-stream and closes the connection', async () => {
      const server = await start();
      server.script({ text: 'Half', hang: true });
      const stop = new AbortController();
      const options = { signal: stop.signal, emit: () => stop.abort() };
      await assert.rejects(ask(retrying(server.profile(format), undefined), undefined, options), {
        name: 'AbortError',
      });
      await server.requests[0]!.closed;
    });

    it('names the cure for what a retry cannot mend, and tries once', async () => {
      const server = await start({ key: 'right', contextWindow: 100 });
      const profile = server.profile(format);
      const provider = impatient(profile, 'right');
      await assert.rejects(ask(impatient(profile, 'wrong')), {
        fix: 'setKey',
        message: /provided: \[hidden\]/,
      });
      await assert.rejects(ask(impatient({ ...profile, model: 'x' }, 'right')), {
        fix: 'selectModel',
      });
      await assert.rejects(ask(provider, [user('long '.repeat(100))]), Overflow);
      server.script(
        { fault: { status: 429, type: 'insufficient_quota' } },
        { fault: { status: 429, headers: { 'retry-after': '86400' } } },
        { fault: 'html' },
      );
      await assert.rejects(ask(provider), /used up/);
      await assert.rejects(ask(provider), /1440 minutes/);
      await assert.rejects(ask(provider), /web page/);
      await assert.rejects(ask(impatient(profile, 'two\nlines')), { fix: 'setKey' });
      assert.equal(server.hits.length, 6);
    });

    it('says that a server which has stopped cannot be reached', async () => {
      const server = await start();
      await server.close();
      const expected = { fix: 'checkConnection', transient: false, message: /ECONNREFUSED/ };
      await assert.rejects(ask(retrying(server.profile(format), undefined)), expected);
    });

    it('sends extra headers, and hides their secrets in an error', async () => {
      const server = await start();
      server.script({ fault: { status: 403, message: 'Team t0ken-9 is unknown.' } });
      const extra = {
        headers: { 'X-Team': 'id t0ken-9', Authorization: 'Own' },
        secrets: ['t0ken-9'],
      };
      await assert.rejects(
        ask(connect(server.profile(format), 'key', extra)),
        /Team \[hidden\] is/,
      );
      const { headers } = server.requests[0]!;
      assert.deepEqual([headers['x-team'], headers.authorization], ['id t0ken-9', 'Own']);
    });

    it('never takes an unknown reason to stop for success', async () => {
      const server = await start();
      for (const reason of ['function_call_filter: MALFORMED_FUNCTION_CALL', 'OTHER', 'abort']) {
        server.script({ text: 'Lost', reason }, { text: 'Kept' });
        const { text, events } = await ask(impatient(server.profile(format)));
        assert.equal(text, 'Kept');
        assert.ok(events.some((event) => event.type === 'retry' && event.cause.includes(reason)));
      }
      for (const reason of ['content_filter: RECITATION', 'SAFETY', 'PROHIBITED_CONTENT']) {
        server.script({ text: 'Half', reason });
        assert.equal((await ask(impatient(server.profile(format)))).stop, 'refusal');
      }
    });

    if (format !== 'openai') {
      it('asks again when calls are announced and none comes, unless the text holds one', async () => {
        const server = await start();
        const reason = format === 'anthropic' ? 'tool_use' : 'tool_calls';
        const text = '<tool_call>{"name":"read_file","arguments":{}}</tool_call>';
        server.script({ text: 'Let me read it.', reason }, { reason }, { text, reason });
        assert.equal((await ask(impatient(server.profile(format)))).calls[0]?.name, 'read_file');
        assert.equal(server.requests.length, 3);
      });
    }

    it('shows an error that is sent as a success', async () => {
      const server = await start();
      const body = { error: 'Unexpected endpoint or method.' };
      const headers = { 'content-length': String(JSON.stringify(body).length) };
      server.script({ fault: { status: 200, body, headers } });
      await assert.rejects(ask(impatient(server.profile(format))), /Unexpected endpoint/);
      assert.equal(server.requests.length, 1);
    });

    it('shows all of an error that is plain text, or has its cause beside `error`', async () => {
      const server = await start();
      const provider = connect(server.profile(format), undefined);
      server.script(
        { fault: { status: 404, body: '404 page not found' } },
        { fault: { status: 400, body: { error: 'Bad Request', message: 'No such route.' } } },
      );
      await assert.rejects(ask(provider), /\(404 page not found\)$/);
      await assert.rejects(ask(provider), /\(Bad Request: No such route\.\)$/);
    });

    it('retries a stream that is not JSON', async () => {
      const server = await start();
      server.script({ frames: ['event: message_start\ndata: {"cut\n\n'] });
      const expected = { transient: true, message: /broke/ };
      await assert.rejects(ask(connect(server.profile(format), undefined)), expected);
    });

    it('follows no redirect', async () => {
      const [server, other] = [await start(), await start()];
      server.script({ fault: { status: 307, headers: { location: `${other.url}/v1/messages` } } });
      await assert.rejects(ask(retrying(server.profile(format), 'key')), /redirects to/);
      assert.deepEqual(other.hits, []);
    });

    it('takes no key, header or address from the environment', async () => {
      const [server, other] = [await start(), await start()];
      server.respond(() => ({}));
      const env = { OPENAI_ORG_ID: 'leak', OPENAI_PROJECT_ID: 'leak', OPENAI_ADMIN_KEY: 'leak' };
      for (const vendor of ['OPENAI', 'ANTHROPIC']) {
        env[`${vendor}_API_KEY`] = env[`${vendor}_AUTH_TOKEN`] = 'leak';
        env[`${vendor}_CUSTOM_HEADERS`] = 'Authorization: Bearer leak\nX-Team: leak';
        env[`${vendor}_BASE_URL`] = other.url;
      }
      // In a new process, because the SDKs read the environment once.
      const script = `
        const { ask } = require('./test/providers/asking');
        const { retrying } = require('./test/support/retrying');
        const profile = ${JSON.stringify(server.profile(format))};
        ask(retrying(profile)).then(() => ask(retrying(profile, 'mine')));`;
      await promisify(execFile)(process.execPath, ['--import', 'tsx', '-e', script], { env });
      assert.deepEqual(
        server.hits.map(({ headers }) => headers.authorization),
        [undefined, 'Bearer mine'],
      );
      assert.doesNotMatch(JSON.stringify(server.hits), /leak/);
      assert.deepEqual(other.hits, []);
    });
  });
}

describe('An endpoint', () => {
  const start = servers();

  it('is local, and so never stalls, on this machine or a private network', () => {
    const hosts = [
      'localhost',
      '[::1]',
      '192.168.1.9',
      'gpu.local',
      '10.example.com',
      'example.com',
    ];
    const local = hosts.filter((host) =>
      isLocal({ provider: 'openai', baseUrl: `http://${host}` }),
    );
    assert.deepEqual(local, hosts.slice(0, 4));
  });

  it('is refused by field name when its address is missing or holds a password', () => {
    for (const baseUrl of [undefined, 'localhost:80', 'http://me:secret@host/v1']) {
      const profile = { name: 'p', provider: 'openai-compatible', model: 'm', baseUrl };
      assert.throws(() => parseProfile(profile), {
        fix: 'selectModel',
        message: /invalid baseUrl\./,
      });
    }
  });

  it('gives embeddings in the order of the texts', async () => {
    const data = [1, 0].map((index) => ({ index, embedding: [index] }));
    const server = await start({ key: 'key', routes: { '/v1/embeddings': { data } } });
    const endpoint = { profile: server.profile(), key: 'key' };
    assert.deepEqual(await embed(endpoint, ['a', 'b'], new AbortController().signal), [[0], [1]]);
  });
});
