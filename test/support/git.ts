import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Gives a runner of git in `folder`, whose only configuration is a name, in `home`. */
export function gitIn(folder: string, home: string) {
  const config = '[user]\nname = T\nemail = t@example.com\n[init]\ndefaultBranch = main\n';
  writeFileSync(join(home, '.gitconfig'), config);
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
  return (...args: string[]) =>
    execFileSync('git', args, { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
}
