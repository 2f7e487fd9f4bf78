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

/**
 * Left alone, PowerShell turns every failure into exit code 1. This uses no .NET call that
 * Constrained Language mode refuses, and no double quote, which Windows would take out.
 */
const POWERSHELL = [
  'try { [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false) } catch {}',
  '$loupeErrors = $Error.Count',
  "$ProgressPreference = 'SilentlyContinue'",
  '$loupeScript = $env:LOUPE_COMMAND',
  '$env:LOUPE_COMMAND = $null',
  '$loupeFine = $null',
  '$loupeEnded = $false',
  '. { Invoke-Expression $loupeScript; $loupeEnded = $? } | Out-Default',
  // After `return`, the line that is added to the command has not run.
  'if ($null -eq $loupeFine) { $loupeFine = $loupeEnded -and -not $LASTEXITCODE -and $Error.Count -eq $loupeErrors }',
  // Before 7.2, a program counts as failed if it writes to a redirected stderr.
  "$loupeNoise = $Error -and $Error[0].FullyQualifiedErrorId -like 'NativeCommandError*'",
  'if ($loupeFine -or ($loupeNoise -and $LASTEXITCODE -eq 0)) { exit 0 }',
  'if ($LASTEXITCODE) { exit $LASTEXITCODE }',
  'exit 1',
].join('\n');

/** No start-up file is read: it could redefine a program, or export a key again. */
export function buildInvocation(
  { path, dialect }: Interpreter,
  command: string,
  platform = process.platform,
): Pick<Launch, 'argv' | 'env'> {
  switch (dialect) {
    case 'bash':
      if (platform !== 'win32') return { argv: [path, '--norc', '-c', '--', command], env: {} };
      // Git Bash halves the backslashes in an argument, and cuts a long one short.
      return {
        argv: [path, '--norc', '-c', 'eval "unset LOUPE_COMMAND; $LOUPE_COMMAND"'],
        env: { LOUPE_COMMAND: command },
      };
    case 'sh':
      return { argv: [path, '-c', '--', command], env: {} };
    case 'powershell': {
      // Windows PowerShell's default policy refuses every script, and `npm` is one.
      const policy = programName(path) === 'powershell' ? ['-ExecutionPolicy', 'RemoteSigned'] : [];
      return {
        argv: [path, '-NoProfile', '-NonInteractive', ...policy, '-Command', POWERSHELL],
        env: { LOUPE_COMMAND: `${command}\n\n$loupeFine = $?` },
      };
    }
  }
}

/** The editor spells a drive in lower case, which makes tools such as Vite load a module twice. */
export function upperCaseDrive(path: string): string {
  return path.replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}

export function describeInterpreter({ path, dialect }: Interpreter): string {
  const systems: Record<string, string> = { win32: 'Windows', darwin: 'macOS', linux: 'Linux' };
  const shells = { bash: 'bash', sh: 'POSIX sh', powershell: 'PowerShell' };
  const old = programName(path) === 'powershell' ? ' 5 (no && or ||)' : '';
  return `OS: ${systems[process.platform] ?? process.platform}. Shell: ${shells[dialect]}${old}.`;
}
