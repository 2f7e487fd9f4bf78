import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import Mocha from 'mocha';
import { ROOT, run, runScript } from '../../scripts/programs';
import { isRecord, tryParse } from '../../src/common/json';
import { expandHeaders } from '../../src/common/placeholders';
import { needsKey } from '../../src/providers/catalog/presets';
import { parseProfile } from '../../src/providers/parse-profile';
import { usesHttp, type Endpoint } from '../../src/providers/transport/endpoint';
import { checkConformance } from './conformance';

const TIMEOUT_MS = 900_000;

/** `given` is one item of `loupe.profiles`, as JSON or as the name of a file that holds it. */
async function readEndpoint(given: string): Promise<Endpoint> {
  const file = resolve(process.env.INIT_CWD ?? '', given);
  const written = tryParse(existsSync(file) ? readFileSync(file, 'utf8').trim() : given);
  if (!isRecord(written)) {
    throw new Error('Give one item of loupe.profiles, as JSON or as the name of a JSON file.');
  }
  const profile = parseProfile({ name: 'given', ...written });
  if (!usesHttp(profile)) throw new Error(`The provider "${profile.provider}" needs the editor.`);
  const variable = profile.apiKeyEnv ?? 'LOUPE_API_KEY';
  const key = process.env[variable]?.trim();
  if (!key && needsKey(profile)) throw new Error(`Put the key in the variable ${variable}.`);
  const headers = await expandHeaders(profile.headers, async (kind, name) => {
    if (kind === 'env') return process.env[name];
    throw new Error(`Only the editor has the secret ${name}. Use \${env:NAME} here.`);
  });
  return { profile, key, ...headers };
}

/** Without a profile, runs every test here on servers and a model that it fetches. */
runScript(async () => {
  const [given] = process.argv.slice(2);
  const mocha = new Mocha({ timeout: TIMEOUT_MS, slow: TIMEOUT_MS, reporter: 'spec' });
  if (given) {
    const endpoint = await readEndpoint(given);
    mocha.suite.emit('pre-require', globalThis, '', mocha);
    describe(endpoint.profile.model, () => checkConformance(() => endpoint));
  } else {
    await run(process.execPath, ['--import', 'tsx', 'scripts/package.ts'], { cwd: ROOT });
    for (const name of ['extension', 'recall', 'wire-formats']) {
      mocha.addFile(join(__dirname, `${name}.test.ts`));
    }
  }
  mocha.run((failures) => process.exit(failures > 0 ? 1 : 0));
});
