import assert from 'node:assert/strict';
import { checkAccess, wasApproved } from '../../../src/tools/web/access';
import type { FetchQuestion } from '../../../src/tools/web/question';
import { policyOver } from '../../support/policy';

const PUBLIC = '93.184.215.14';

/** Nothing here touches a network: the resolver is a list. */
async function check(
  url: string,
  listed: string[],
  found = [PUBLIC],
  approved: FetchQuestion[] = [],
) {
  const policy = policyOver({ allowedHosts: listed }, assert.fail);
  const isAllowed = (question) => wasApproved(approved, question) || policy.allows(question);
  const access = await checkAccess(new URL(url), isAllowed, async () => found);
  if ('addresses' in access) return 'fetch';
  const { host, privateAddress } = access.question;
  return privateAddress ? `ask ${host} at ${privateAddress}` : `ask ${host}`;
}

describe('The rule for which hosts fetch_url may read', () => {
  it('does not look up a name before the user has agreed to it', async () => {
    const url = new URL('https://data.docs.test/a?b=c');
    const access = await checkAccess(
      url,
      () => false,
      () => assert.fail(),
    );
    assert.deepEqual(access, { question: { kind: 'fetch', url: url.href, host: url.host } });
  });

  it('allows a listed host, but not its subdomains, lookalikes or other ports', async () => {
    const listed = ['docs.test', 'api.test:8443'];
    assert.equal(await check('https://docs.test/a', listed), 'fetch');
    assert.equal(await check('http://DOCS.test:80/a', listed), 'fetch');
    assert.equal(await check('https://api.test:8443/', listed), 'fetch');
    for (const host of ['a.docs.test', 'docs.test.other.test', 'docs.test:81', 'api.test']) {
      assert.equal(await check(`https://${host}/`, listed), `ask ${host}`);
    }
  });

  it('reads entries as people write them, and lets no other entry allow anything', async () => {
    for (const entry of [' Docs.Test ', 'https://docs.test/', 'docs.test:443']) {
      assert.equal(await check('https://docs.test/', [entry]), 'fetch', entry);
    }
    assert.equal(await check('https://文档.test/', ['文档.test']), 'fetch');
    const odd = ['', '*', '*.test', 'docs.test/only/here', 'me@docs.test', '[', 'test'];
    assert.equal(await check('https://docs.test/', odd), 'ask docs.test');
  });

  it('asks about a listed name with any private address, unless its port is listed too', async () => {
    const addresses = [
      ...['127.0.0.1', '127.9.9.9', '0.0.0.0', '10.0.0.1', '172.31.0.1', '192.168.1.1'],
      ...['169.254.1.1', '100.64.0.1', '::1', '::', 'fd00::1', 'fe80::1%eth0', '::ffff:10.0.0.1'],
    ];
    for (const address of addresses) {
      const found = [PUBLIC, address];
      const asks = `ask wiki.test:443 at ${address}`;
      assert.equal(await check('https://wiki.test/', ['wiki.test'], found), asks);
      assert.equal(await check('https://wiki.test/', ['wiki.test', 'wiki.test:80'], found), asks);
      assert.equal(await check('https://wiki.test/', ['wiki.test:443'], found), 'fetch');
    }
    const outside = ['172.32.0.1', '2606:4700::1111', `::ffff:${PUBLIC}`];
    assert.equal(await check('https://wiki.test/', ['wiki.test'], outside), 'fetch');
  });

  it('knows this machine in every spelling', async () => {
    for (const host of ['127.1', '2130706433', '0x7f.0.0.1', '0177.0.0.1']) {
      assert.equal(await check(`http://${host}/`, ['127.0.0.1']), 'ask 127.0.0.1:80 at 127.0.0.1');
    }
    assert.equal(await check('http://[::1]:3000/', ['[::1]:3001']), 'ask [::1]:3000 at ::1');
    assert.equal(await check('http://[::1]:3000/', ['[::1]:3000']), 'fetch');
    assert.equal(await check('http://app.localhost/', []), 'ask app.localhost:80 at 127.0.0.1');
  });

  it('does not take a yes to a name for a yes to a private address', async () => {
    const url = 'http://wiki.test:8080/';
    const first: FetchQuestion = { kind: 'fetch', url, host: 'wiki.test:8080' };
    const second = { ...first, privateAddress: '10.0.0.1' };
    assert.equal(await check(url, [], [PUBLIC], [first]), 'fetch');
    assert.equal(await check(url, [], ['10.0.0.1'], [first]), 'ask wiki.test:8080 at 10.0.0.1');
    assert.equal(await check(url, [], ['10.0.0.1'], [first, second]), 'fetch');
  });

  it('leaves a listed name that only a proxy knows to the proxy', async () => {
    assert.equal(await check('https://docs.test/', ['docs.test'], []), 'fetch');
  });
});
