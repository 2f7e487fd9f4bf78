import * as l10n from '@vscode/l10n';
import { programName, type Dialect } from '../tools/shell/interpreter';
import { parseCommand, type Unclear } from '../tools/shell/parse';
import { findWarnings, suggestedRule, WRAPPER } from '../tools/shell/programs';

/** How many times a quoted script inside a wrapper, as in `sh -c '…'`, is opened. */
const MAX_NESTING = 3;
/** How far into a wrapper's arguments the wrapped program is looked for. */
const MAX_WRAPPER_WORDS = 32;

/** Word prefixes, such as `npm test`. */
export interface Rules {
  allow: string[];
  deny: string[];
}

export type Verdict =
  | { action: 'run' }
  | { action: 'deny'; rule: string }
  | { action: 'ask'; card: { reasons: string[]; warning?: string; rules: string[] } };

/** Where a command runs. An `allowed` sandbox needs no rule. */
export type CommandContext = 'outside' | 'sandbox' | 'allowed sandbox';

/** Allow rules are read narrowly, and deny rules and warnings broadly. */
export function judge(
  command: string,
  dialect: Dialect,
  { allow, deny }: Rules,
  context: CommandContext = 'outside',
): Verdict {
  const { segments, unclear } = parseCommand(command, dialect);
  const invocations = segments.flatMap((words) => findInvocations(words, dialect));
  const denying = (matches: typeof startsWith): string | undefined =>
    deny.find((rule) => invocations.some((words) => matches(bare(words), bare(splitWords(rule)))));
  const rule = denying(startsWith);
  if (rule) return { action: 'deny', rule };

  const needsRule = context !== 'allowed sandbox';
  const doubts = needsRule ? unclear.map(explain) : [];
  const near = denying(mentions);
  if (near) doubts.push(l10n.t('It resembles “{0}”, which you deny.', near));
  const isAllowed = (words: string[]) => allow.some((each) => startsWith(words, splitWords(each)));
  const unlisted = needsRule ? segments.filter((words) => !isAllowed(words)) : [];
  const reasons = [
    ...unlisted.map((words) => l10n.t('No rule allows “{0}”.', words.join(' '))),
    ...doubts,
  ];
  const redirects = unclear.filter(({ kind }) => kind === 'redirect').map(({ text }) => text);
  const warning = findWarnings(invocations, redirects, context === 'outside').join(' ');
  const isCovered = reasons.length === 0 && (segments.length > 0 || !needsRule);
  if (isCovered && !warning) return { action: 'run' };

  // "Always" is offered only where it would keep this very command from asking again.
  const rules = unlisted.map(suggestedRule);
  const offered = !warning && doubts.length === 0 && rules.every((one) => one !== undefined);
  const card = { reasons: [...new Set(reasons)], rules: offered ? [...new Set(rules)] : [] };
  return { action: 'ask', card: warning ? { ...card, warning } : card };
}

/** A segment, and all that it might run if it is a wrapper such as `env` or `sh -c`. */
function findInvocations(words: string[], dialect: Dialect, depth = 0): string[][] {
  if (depth === MAX_NESTING || !WRAPPER.test(programName(words[0] ?? ''))) return [words];
  return words.slice(0, MAX_WRAPPER_WORDS).flatMap((word, index) => {
    const script = /[\s;|&]/.test(word) ? parseCommand(word, dialect).segments : [];
    return [
      words.slice(index),
      ...script.flatMap((one) => findInvocations(one, dialect, depth + 1)),
    ];
  });
}

function splitWords(rule: string): string[] {
  return rule.match(/\S+/g) ?? [];
}

function bare(words: string[]): string[] {
  return words.map((word, index) => (index === 0 ? programName(word) : word));
}

function startsWith(words: string[], rule: string[]): boolean {
  return rule.length > 0 && rule.every((word, index) => word === words[index]);
}

/** As `git -C app push` mentions `git push`. */
function mentions(words: string[], rule: string[]): boolean {
  return words[0] === rule[0] && rule.every((word) => words.includes(word));
}

function explain({ kind, text }: Unclear): string {
  switch (kind) {
    case 'substitution':
      return l10n.t('The value of “{0}” is not known until it runs.', text);
    case 'redirect':
      return l10n.t('“{0}” redirects input or output.', text);
    case 'assignment':
      return l10n.t('“{0}” sets a variable.', text);
    case 'syntax':
      return l10n.t('Rules do not cover “{0}”.', text);
  }
}
