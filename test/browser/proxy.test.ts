import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { startSession, type Session } from '../support/session';

describe('Behind a proxy that signs with its own authority', () => {
  let folder: string;
  let session: Session;
  const proxy = createServer().on('connect', ({ url }, socket) => {
    const pem = readFileSync(join(folder, `${url.split(':')[0]}.pem`));
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const secure = new TLSSocket(socket, { isServer: true, key: pem, cert: pem });
    const model = connect(Number(new URL(session.server.url).port), '127.0.0.1');
    pipeline(secure, model, secure, () => undefined);
  });
  // Names under .test exist nowhere, so only the proxy can answer for them.
  const use = (host) =>
    session.setSettings({
      'loupe.profiles': [
        session.server.profile('openai-compatible', {
          baseUrl: `https://${host}/v1`,
          contextWindow: 32_000,
        }),
      ],
    });

  before(async () => {
    folder = mkdtempSync(join(tmpdir(), 'loupe-proxy-'));
    for (const host of ['trusted.test', 'unknown.test']) {
      const names = `-subj /CN=${host} -addext subjectAltName=DNS:${host}`;
      const request = `req -x509 -newkey rsa:2048 -nodes ${names} -keyout ${host}.pem -out ${host}.pem`;
      execFileSync('openssl', request.split(' '), { cwd: folder, stdio: 'ignore' });
    }
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    session = await startSession({
      files: { 'a.txt': '' },
      env: { NODE_EXTRA_CA_CERTS: join(folder, 'trusted.test.pem') },
      // The test may not add to the system's authorities, so the editor is left with Node's own.
      settings: {
        'http.systemCertificates': false,
        'http.proxy': `http://127.0.0.1:${proxy.address().port}`,
      },
    });
  });
  after(async () => {
    await session?.close();
    proxy.close();
    rmSync(folder, { recursive: true });
  });

  it('names an untrusted certificate, and answers once the authority is trusted', async () => {
    await use('unknown.test');
    await session.newChat();
    await session.say('Hello?');
    await session.sees(/The certificate of https:\/\/unknown\.test is not trusted/);
    assert.deepEqual(session.server.hits, []);

    await use('trusted.test');
    session.server.script({ text: 'Through the proxy.' });
    await session.button('Retry').click();
    await session.sees('Through the proxy.');
  });
});
