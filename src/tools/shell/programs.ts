import * as l10n from '@vscode/l10n';
import { programName } from './interpreter';

// What is known about particular programs. It never makes a command run without asking.

const anyOf = (names: string): RegExp => new RegExp(`^(?:${names.trim().split(/\s+/).join('|')})$`);

const SHELLS = 'sh bash zsh dash ksh fish pwsh powershell cmd eval iex invoke-expression';
const LANGUAGES = String.raw`node deno bun python[\d.]* py ruby perl php source \.`;
const ELEVATORS = 'sudo doas su pkexec runas';
const DELETERS = 'rm ri del erase rd rmdir remove-item';
const WRAPPERS = `${SHELLS} ${ELEVATORS} env xargs exec command builtin time timeout nice nohup
  setsid stdbuf watch find busybox wsl start start-process`;

const INTERPRETER = anyOf(`${SHELLS} ${LANGUAGES}`);
const ELEVATOR = anyOf(ELEVATORS);
const DELETER = anyOf(DELETERS);
const DISK_TOOL = anyOf(String.raw`mkfs\S* fdisk parted wipefs diskpart format-volume clear-disk`);
const NETWORK_CLIENT = anyOf(`curl wget nc ncat netcat socat ssh scp sftp rsync ftp telnet dig
  nslookup iwr irm invoke-webrequest invoke-restmethod`);
const DEVICE = /^\/dev\/(?!(?:null|stdout|stderr|fd\/\d)$)/;

/** Runs another program that its arguments name. */
export const WRAPPER = anyOf(`${WRAPPERS} npx bunx uvx`);
/** A rule that ends in one of these would allow nearly anything. */
const NEVER_OFFERED = anyOf(`${WRAPPERS} ${DELETERS} awk sed trap alias export declare typeset let
  read set unset hash enable`);
/** Means little without the word after it. */
const INCOMPLETE = anyOf(`${LANGUAGES} -m npx bunx uvx tsx git gh npm pnpm yarn cargo go dotnet pip
  uv poetry bundle docker kubectl run dlx x config`);
/** The word after these is an operand, even when it looks like a subcommand. */
const NO_SUBCOMMANDS = anyOf('ls cat cd echo grep rg head tail wc mkdir which pytest');

/** A rule that allows this segment and its like, if there is a sensible one. */
export function suggestedRule(words: string[]): string | undefined {
  for (const [index, word] of words.entries()) {
    const name = programName(word);
    if (!/^(-m|[\w.@/][\w.@/\\:+-]*)$/.test(word) || NEVER_OFFERED.test(name)) return undefined;
    const subcommand = index === 0 && /^[a-z][\w:-]*$/.test(words[1] ?? '');
    if (INCOMPLETE.test(name) || (subcommand && !NO_SUBCOMMANDS.test(name))) continue;
    return words.slice(0, index + 1).join(' ');
  }
  return undefined;
}

/** Why a command asks whatever the rules say. `redirects` are as written. */
export function findWarnings(
  invocations: string[][],
  redirects: string[],
  hasNetwork: boolean,
): string[] {
  const uses = (program: RegExp, ...args: RegExp[]): boolean =>
    invocations.some(
      ([first = '', ...rest]) =>
        program.test(programName(first)) &&
        args.every((arg) => rest.some((word) => arg.test(word))),
    );
  const git = (...args: RegExp[]): boolean => uses(/^git$/, ...args);
  const deletesTree =
    uses(DELETER, /^(-[dfiv]*r|--r|\/s$)/i) ||
    uses(/^find$/, /^-delete$/) ||
    git(/^clean$/, /^(-[a-z]*f|--f)/i);
  const discardsWork =
    git(/^reset$/, /^--ha/) ||
    git(/^checkout$/, /^(--|\.|-f|--force)$/) ||
    git(/^restore$/, /^\.$/);
  const writesDevice =
    uses(DISK_TOOL) ||
    uses(/^dd$/, /^of=\/dev\/(?!null$)/) ||
    uses(/^(tee|shred)$/, DEVICE) ||
    uses(/^(cp|mv)$/, /^\/dev\/(sd|hd|vd|nvme|mmcblk|r?disk)/) ||
    redirects.some((text) => DEVICE.test(/>[|&]?\s*['"]?([^'"]*)/.exec(text)?.[1] ?? ''));
  const network = hasNetwork && uses(NETWORK_CLIENT);
  return [
    deletesTree && l10n.t('It deletes folders with everything in them.'),
    uses(ELEVATOR) && l10n.t('It runs with administrator rights.'),
    git(/^push$/, /^(-[a-z]*[fd]|--(for|mirror|delete)|[+:])/) &&
      l10n.t('It can overwrite history on the remote.'),
    discardsWork && l10n.t('It discards changes that are not committed.'),
    writesDevice && l10n.t('It writes to a device.'),
    network && uses(INTERPRETER) && l10n.t('It may run code that it downloads.'),
    network && l10n.t('It can send data over the network.'),
  ].filter((warning) => warning !== false);
}

const ANSWERERS = anyOf(String.raw`diff cmp test \[ which type read`);
const VERIFIERS = anyOf(String.raw`pytest unittest tox nox mypy pyright flake8 pylint jest vitest
  mocha ava tsc eslint rspec phpunit ctest`);
/** Programs and subcommands that run what a later word names. */
const RUNNERS = anyOf(String.raw`npm pnpm yarn bun deno node npx bunx uv uvx poetry pipenv bundle
  python[\d.]* py cargo go dotnet mvnw? gradlew? make just rake swift mix ruff playwright
  sh bash ruby php tsx env timeout`);
const LEADS_ON = anyOf(String.raw`run run-script exec x task clean workspace manage\.py \d+[smh]?
  \w+=.* [+-].*`);
const TAKES_VALUE = anyOf('-[CFf] --(prefix|filter|workspace|cwd|dir|import|with) workspace');
const VERIFYING_WORD = /^(--)?(tests?|check|lint|build|vet|clippy|verify|typecheck|types)(:\S*)?$/;
const VERIFYING_SCRIPT = /^(\S*[/_.-])?(tests?|spec|check)[_.-][\w.-]+$|^\S*\/(tests?|check)$/;
/** With these it succeeds without having checked anything, or whatever it found. */
const CHECKS_NOTHING =
  anyOf(`-h -{1,2}help --version --init --co --collect-only -{1,2}list --listTests
  --showConfig --print-config --dry-run --exit-zero --if-present`);

/** Exit code 1 from these means "no", as when `grep` finds nothing. */
export function answersByExitCode(words: string[]): boolean {
  const [program = '', argument = ''] = words;
  if (isSearch(words)) return true;
  // Not by its bare name: `scripts/test` is another program than `test`.
  const name = program.replace(/^(\/usr)?\/bin\//, '');
  return ANSWERERS.test(name) || /^(git diff|command -[vV])$/.test(`${name} ${argument}`);
}

export function isSearch([program = '', argument = '']: string[]): boolean {
  return /^(([efp]?grep|rg) |git grep$)/.test(`${programName(program)} ${argument}`);
}

/** Runs tests, a build or a linter, so that its success says something about the code. */
export function isVerifier(words: string[]): boolean {
  const [program = '', ...rest] = words;
  const isDryRun = /^(make|just|sh|bash)$/.test(programName(program)) && rest.includes('-n');
  if (isDryRun || words.some((word) => CHECKS_NOTHING.test(word))) return false;
  // The first word that names something decides, so `npm remove jest` is not `npx jest`.
  for (const [index, word] of words.entries()) {
    if (TAKES_VALUE.test(words[index - 1] ?? '')) continue;
    const name = programName(word);
    if (VERIFIERS.test(name) || VERIFYING_SCRIPT.test(word)) return true;
    if (RUNNERS.test(name)) continue;
    if (index === 0) return false;
    if (VERIFYING_WORD.test(word)) return true;
    if (!LEADS_ON.test(word)) return false;
  }
  return false;
}
