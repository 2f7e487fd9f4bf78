import { parse, type PipelineNode, type SyntaxNode } from 'unbash';
import type { CommandResult } from './details';
import type { Dialect } from './interpreter';
import { parseCommand } from './parse';
import { answersByExitCode, isSearch, isVerifier } from './programs';

/** A copy of the output that the command's own redirections do not touch. */
const REPORTS = 219;
const KILLED_BY_SIGPIPE = 141;
const BROKEN_PIPE = /EPIPE|broken ?pipe/i;

interface Stage {
  text: string;
  words: string[];
}

interface Failure {
  stage: Stage;
  exitCode: number;
  /** The stages that read its output. */
  readers: Stage[];
}

/**
 * Learns the exit codes that a shell drops: those of a pipeline's earlier stages, and of a command
 * before `;` or `||`. Each such step is followed by a report, after which `$?`, `$_` and
 * `PIPESTATUS` are put back. `pipefail` would instead change what `a | head && b` does.
 */
export class Steps {
  /** What the shell is given. */
  readonly script: string;
  private readonly watched: Stage[][] = [];
  private readonly failures = new Map<Stage, Failure>();
  /** A verifier has run. In a chain that takes its report, as the shell may skip it. */
  private verifies: boolean;
  /** The searches whose exit code, unless 0, becomes the shell's. */
  private readonly finalSearches = new Set<Stage>();
  private foundNothing = false;

  constructor(command: string, dialect: Dialect) {
    this.script = command;
    if (dialect !== 'bash') {
      const [only, other] = parseCommand(command, dialect).segments;
      this.verifies = only !== undefined && !other && isVerifier(only);
      return;
    }
    const tree = parse(command);
    const steps = tree.errors?.length ? [] : findSteps(tree, false);
    const listStages = (node: PipelineNode) =>
      (node.type === 'Pipeline' ? node.commands : [node]).map((each) => toStage(each, command));
    const isAlone = steps.length === 1 && steps[0]?.node.pos === tree.commands[0]?.pos;
    let script = '';
    let done = 0;
    this.verifies = false;
    for (const { node, isHidden } of steps) {
      const stages = listStages(node);
      const verifies = stages.some(({ words }) => isVerifier(words));
      const search = isHidden ? undefined : stages.slice(-1).find(({ words }) => isSearch(words));
      if (search) this.finalSearches.add(search);
      else if (!isHidden && stages.length === 1 && (isAlone || !verifies)) {
        this.verifies ||= verifies;
        continue;
      }
      const report = buildReport(this.watched.push(stages) - 1, stages.length);
      script += `${command.slice(done, node.pos)}{ ${command.slice(node.pos, node.end)}; ${report}; }`;
      done = node.end;
    }
    script = `exec ${REPORTS}>&1; ${script}${command.slice(done)}`;
    if (done > 0 && !parse(script).errors?.length) this.script = script;
  }

  /** Takes a message from the output. Those of other programs are ignored. */
  hear(message: string): void {
    const [, step, codes = ''] = /^loupe (\d+) ([\d ]+)$/.exec(message) ?? [];
    const stages = this.watched[Number(step)] ?? [];
    this.verifies ||= stages.some(({ words }) => isVerifier(words));
    for (const [index, exitCode] of codes.split(' ').map(Number).entries()) {
      const stage = stages[index];
      if (stage && exitCode === 1 && this.finalSearches.has(stage)) this.foundNothing = true;
      if (!stage || exitCode === 0 || (exitCode === 1 && answersByExitCode(stage.words))) continue;
      this.failures.set(stage, { stage, exitCode, readers: stages.slice(index + 1) });
    }
  }

  /** The truth about a command whose shell ended with `exitCode`. */
  conclude(exitCode: number, lastOutput: string): Omit<CommandResult, 'command'> {
    const wasCutOff = ({ exitCode: code, readers }: Failure) =>
      (code === KILLED_BY_SIGPIPE && readers.length > 0) ||
      (readers.some(({ words }) => words[0] === 'head') && BROKEN_PIPE.test(lastOutput));
    const all = [...this.failures.values()];
    const failures = all.filter((failure) => !wasCutOff(failure));
    const piped = failures.find(({ readers }) => readers.length > 0);
    const failure = piped ?? (exitCode === 0 || this.foundNothing ? failures[0] : undefined);
    const isWhole = !all.some((each) => wasCutOff(each) && isVerifier(each.stage.words));
    return {
      exitCode: exitCode || (piped?.exitCode ?? 0),
      ...(failure && { failedPart: { text: failure.stage.text, exitCode: failure.exitCode } }),
      ...(this.foundNothing && !failure && { foundNothing: true }),
      ...(this.verifies && isWhole && { verifies: true }),
    };
  }
}

/** In source order. `isHidden` says that the shell's exit code may not be this one's. */
function findSteps(
  node: SyntaxNode,
  isHidden: boolean,
): { node: PipelineNode; isHidden: boolean }[] {
  switch (node.type) {
    case 'Script':
    case 'CompoundList':
      return node.commands.flatMap((each, index, all) =>
        findSteps(each, isHidden || index < all.length - 1),
      );
    case 'AndOr':
      return node.commands.flatMap((each, index) =>
        findSteps(each, isHidden || node.operators.includes('||', index)),
      );
    case 'Statement':
      return node.background ? [] : findSteps(node.command, isHidden);
    case 'Redirected':
      return findSteps(node.command, isHidden);
    case 'Subshell':
    case 'BraceGroup':
      return findSteps(node.body, isHidden);
    case 'For':
      return findSteps(node.body, true);
    case 'Pipeline':
      return node.prefixes.some(({ type }) => type === 'Negation') ? [] : [{ node, isHidden }];
    case 'Command':
      // A group around `exec` would not keep its redirections apart from ours.
      return node.name && node.name.value !== 'exec' ? [{ node, isHidden }] : [];
    default:
      return [];
  }
}

function toStage(node: PipelineNode, command: string): Stage {
  const words =
    node.type === 'Command' && node.name
      ? [node.name.value, ...node.args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text))]
      : [];
  return { text: command.slice(node.pos, node.end), words };
}

function buildReport(step: number, stages: number): string {
  const exits = Array.from({ length: stages }, (_, index) => `(exit "\${loupe_codes[${index}]}")`);
  const lines = [
    'loupe_codes=("${PIPESTATUS[@]}") loupe_word=$_',
    `builtin printf '\\033]loupe ${step}${' %s'.repeat(stages)}\\007' "\${loupe_codes[@]}" >&${REPORTS}`,
    ': "$loupe_word"',
    exits.join(' | '),
  ];
  return `{ ${lines.join('; ')}; } 2>/dev/null`;
}
