import assert from 'node:assert/strict';
import { KEPT_CHARS, Output } from '../../../src/tools/shell/output/output';
import { findValues, Secrets } from '../../../src/tools/shell/output/secrets';
import { scratchWorkspace } from '../../support/fake-editor';

function print(raw: string, secrets = new Secrets()): Output {
  const output = new Output(secrets);
  output.append(raw);
  return output;
}

describe('command output', () => {
  it('loses its escape codes wherever the chunks are cut', () => {
    const raw = '\x1b[1;31mred\x1b[0m\r\n\x1b]0;title\x071%\r2%\x00\n';
    for (let cut = 0; cut <= raw.length; cut++) {
      const output = print('');
      output.append(raw.slice(0, cut));
      output.append(raw.slice(cut));
      assert.equal(output.page(0, 100).text, 'red\n2%\n');
    }
  });

  it('pages through everything without splitting a character', () => {
    const output = print('');
    const whole = 'a😀'.repeat(KEPT_CHARS / 2);
    output.append(whole);
    let read = '';
    while (read.length < output.length) read += output.page(read.length, 50_000).text;
    assert.ok(read === whole);
  });

  it('keeps only the start and end of a flood', () => {
    const output = print('');
    for (const letter of 'abcdef') output.append(letter.repeat(KEPT_CHARS));
    const page = output.page(KEPT_CHARS, 2);
    assert.ok(page.start >= 4 * KEPT_CHARS);
    assert.equal(
      output.excerpt(0, 6, (from, to) => `${from}-${to}`),
      `aa\n2-${6 * KEPT_CHARS - 4}\nffff`,
    );
  });

  it('shows progress bars as they end, with the warning between them', () => {
    const bar = (name: string) =>
      Array.from({ length: 3_000 }, (_, frame) => `\r${name} ${frame + 1}`).join('');
    const { text } = print(`${bar('a')}\nwarning\n${bar('b')}\n`).page(0, 4_000);
    assert.equal(text, 'a 3000\nwarning\nb 3000\n');
  });

  it('follows the cursor and erases, but keeps tabs and long lines', () => {
    const cases = {
      'a 1%\nb 1%\n\x1b[2Aa 99%\n\x1b[2Kb\n': 'a 99%\nb\n',
      'waiting\r\x1b[Kdone': 'done',
      'long\rab': 'abng',
      'x|\b/\b-': 'x-',
      'one\ntwo\x1b[1F\x1b[Jthree': 'three',
      'kept\n\x1b[2J\x1b[H\x1b(Bnext': 'kept\nnext',
      [`\ta${'b'.repeat(500)}`]: `\ta${'b'.repeat(500)}`,
    };
    for (const [raw, shown] of Object.entries(cases)) {
      assert.equal(print(raw).page(0, 1_000).text, shown);
    }
  });

  it('gives a redrawn line again, also after it has scrolled away', () => {
    const output = print('first\n10%');
    const bookmark = output.bookmark();
    assert.deepEqual(output.findNew(bookmark), { offset: 9, redrawn: false });
    output.append(`\r99%${'\n'.repeat(500)}`);
    assert.deepEqual(output.findNew(bookmark), { offset: 6, redrawn: true });
  });

  it('withholds a secret wherever a page cuts it', () => {
    const { path, remove } = scratchWorkspace({
      '.env': Buffer.from('\ufeffA_KEY=QWERTY123\r\nB_KEY=123456ZZ', 'utf16le'),
    });
    const secrets = new Secrets();
    secrets.learn([path('.env')], []);
    remove();
    const output = print('a QWE\x1b[1mRTY123456ZZ b', secrets);
    assert.equal(output.page(0, 99).text, 'a [secret withheld] b');
    for (let cut = 0; cut < output.length; cut++) {
      assert.doesNotMatch(output.page(0, cut).text + output.page(cut, 99).text, /[A-Z\d]/);
    }
  });
});

describe('the values of a secret file', () => {
  it('are found in the usual formats', () => {
    const cases = {
      '\ufeffexport API_KEY=sk-abc123 # old\r\n': 'sk-abc123',
      "PASSWORD = 'hunter2'": 'hunter2',
      '# OLD_TOKEN=retired-one': 'retired-one',
      'OPENAI=sk-live-abcdef': 'sk-live-abcdef',
      'TOKEN_FOR_CI=correcthorse': 'correcthorse',
      'ADMIN_PIN=483921': '483921',
      'ANYTHING=x7Kq92mZp': 'x7Kq92mZp',
      'DATABASE_URL=postgres://app:s3cr3tpw@db/app': 's3cr3tpw',
      '{"id":1,"client_secret":"GOCSPX-abc"}': 'GOCSPX-abc',
      'db:\n  password: opensesame': 'opensesame',
      'machine a.example login me password letmein1': 'letmein1',
      'db:5432:app:me:letmein2': 'letmein2',
      '-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkq\n-----END PRIVATE KEY-----':
        'MIIEvQIBADANBgkq',
      'hkiG9w0BAQEFAASCBKcwggSjAg==': 'hkiG9w0BAQEFAASCBKcwggSjAg==',
      'KEY="-----BEGIN KEY-----\\nMIIEvQIBADAN\\n"': 'MIIEvQIBADAN',
    };
    for (const [text, value] of Object.entries(cases)) {
      assert.ok(findValues(text).includes(value), `${text}: ${findValues(text).join(' ')}`);
    }
  });

  it('leave out what is short or ordinary', () => {
    const text = `# The settings for development
      DEBUG=true\nPORT=3000\nNODE_ENV=development\nHOST=127.0.0.1\nREGION=us-east-1\nAPP=my-project
      COMPOSE_PROJECT_NAME=billing-service\nCACHE_STORE=database\nTZ=Europe/Berlin
      MAX_TOKENS=131072\nTOKEN_TYPE=Bearer\nPASSWORD_TTL=604800
      AUTH_TOKEN_URL=http://localhost:3000/api\nDB_PASSWORD=postgres\nA_RATHER_LONG_EMPTY_NAME=`;
    assert.deepEqual(findValues(text), []);
  });
});
