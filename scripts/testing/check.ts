import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, runScript } from '../programs';
import { eslint, isUnitTest, listFiles, prettier, runJobs, TYPES, unitTests } from './jobs';
import { findNearestTests } from './nearest';

const isSource = (path: string) => /\.tsx?$/.test(path);

function git(command: string, ...args: string[]): string[] {
  const output = execFileSync('git', [command, '-z', ...args], { cwd: ROOT, encoding: 'utf8' });
  return output.split('\0').filter(Boolean);
}

runScript(async () => {
  const [base = 'HEAD'] = process.argv.slice(2);
  const changed = [
    ...git('diff', '--name-only', '--no-renames', '--merge-base', base, '--'),
    ...git('ls-files', '--others', '--exclude-standard'),
  ];
  const sources = ['src', 'scripts', 'test'].flatMap(listFiles).filter(isSource);
  const texts = new Map(sources.map((path) => [path, readFileSync(join(ROOT, path), 'utf8')]));
  // Those at the top include the checks of the whole source and the manifest.
  const overall = sources.filter((path) => /^test\/[^/]+$/.test(path) && isUnitTest(path));
  const exists = (path: string) => existsSync(join(ROOT, path));
  const tests = [
    ...new Set([...findNearestTests(changed.filter(isSource), texts), ...overall]),
  ].filter(exists);
  const files = changed.filter(exists);
  const code = files.filter((path) => /\.(tsx?|[cm]?js)$/.test(path));

  console.log(`Changed files: ${changed.length}. Test files: ${tests.length}.`);
  await runJobs([
    ...(code.length > 0 ? [eslint(code)] : []),
    ...TYPES,
    ...unitTests(tests),
    ...(files.length > 0 ? [prettier(files)] : []),
  ]);
});
