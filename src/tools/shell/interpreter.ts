import { win32 } from 'node:path';
import which from 'which';
import type { Launch } from './process-tree';

export type Dialect = 'bash' | 'sh' | 'powershell';

/** The shell that runs commands, and so the grammar by which they are judged. */
export interface Interpreter {
  path: string;
  dialect: Dialect;
}

/** A program's bare name, such as `git` for `C:\Git\GIT.exe`. */
export function programName(path: string): string {
  return win32
    .basename(path)
    .toLowerCase()
    .replace(/\.(exe|cmd|bat|ps1)$/, '');
}

/**
 * The user's own shell if it is bash or PowerShell. Otherwise the platform's usual one, because
 * models write for those, and the rules can read bash but not zsh, fish or cmd.
 */
export function chooseInterpreter(
  program: string,
  env: NodeJS.ProcessEnv,
  platform = process.platform,
): Interpreter {
  const name = programName(program);
  const isWsl = /\\(system32|sysnative|windowsapps)\\/i.test(program);
  if (name === 'pwsh' || name === 'powershell') return { path: program, dialect: 'powershell' };
  if (name === 'bash' && !isWsl) return { path: program, dialect: 'bash' };
  if (platform === 'win32') {
    const folder = win32.join(env.SystemRoot ?? 'C:\\Windows', 'System32/WindowsPowerShell/v1.0');
    return { path: win32.join(folder, 'powershell.exe'), dialect: 'powershell' };
  }
  const bash = which.sync('bash', { path: env.PATH, nothrow: true });
  return bash ? { path: bash, dialect: 'bash' } : { path: '/bin/sh', dialect: 'sh' };
}

/** Left alone, PowerShell turns every failure into exit code 1, and hides some syntax errors. */
function powerShellScript(command: string): string {
  const ending = '$loupeExit = if ($?) { 0 } elseif ($LASTEXITCODE) { $LASTEXITCODE } else { 1 }';
  const quoted = `${command}\n\n${ending}`.replace(/['\u2018-\u201b]/g, '$&$&');
  return [
    '[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)',
    "$ProgressPreference = 'SilentlyContinue'",
    '$loupeExit = 1',
    `. ([scriptblock]::Create('${quoted}')) | Out-Default`,
    'exit $loupeExit',
  ].join('\n');
}

/** No start-up file is read: it could redefine a program, or export a key again. */
export function buildArgv({ path, dialect }: Interpreter, command: string): Launch['argv'] {
  switch (dialect) {
    case 'bash':
      return [path, '--norc', '-c', '--', command];
    case 'sh':
      return [path, '-c', '--', command];
    case 'powershell':
      return [path, '-NoProfile', '-NonInteractive', '-Command', powerShellScript(command)];
  }
}

export function describeInterpreter({ path, dialect }: Interpreter): string {
  const systems: Record<string, string> = { win32: 'Windows', darwin: 'macOS', linux: 'Linux' };
  const shells = { bash: 'bash', sh: 'POSIX sh', powershell: 'PowerShell' };
  const old = programName(path) === 'powershell' ? ' 5 (no && or ||)' : '';
  return `OS: ${systems[process.platform] ?? process.platform}. Shell: ${shells[dialect]}${old}.`;
}
