import { forEachChild, parse, type Redirect, type SyntaxNode, type Word } from 'unbash';
import { INVISIBLE } from '../../common/invisible';
import type { Dialect } from './interpreter';

/** A part of a command whose effect cannot be told from its words. */
export interface Unclear {
  kind: 'substitution' | 'redirect' | 'assignment' | 'syntax';
  text: string;
}

export interface Parsed {
  /** The words of every simple command, nested ones included. */
  segments: string[][];
  /** The files that input or output is redirected to. */
  targets: string[];
  unclear: Unclear[];
}

/** How deep to look into what asks anyway. Each nested script is parsed again, which is slow. */
const MAX_DEPTH = 40;

export function parseCommand(command: string, dialect: Dialect): Parsed {
  const parsed = dialect === 'powershell' ? parsePlain(command) : parseBash(command, dialect);
  const invisible = INVISIBLE.exec(command);
  if (invisible) parsed.unclear.push({ kind: 'syntax', text: invisible[0] });
  return parsed;
}

/** Understands plain words only. The rest is split roughly, for deny rules and warnings. */
function parsePlain(command: string): Parsed {
  const special = /[^\w ./\\:=+-]/.exec(command.trim());
  const segments = command
    .replace(/['"`]/g, '')
    .split(/[;|&(){}\r\n]/)
    .filter((segment) => segment.trim())
    .map((segment) => segment.trim().split(/\s+/));
  const targets = [...command.matchAll(/>\s*([^\s;|&>]+)/g)].map(([, path = '']) => path);
  return { segments, targets, unclear: special ? [{ kind: 'syntax', text: special[0] }] : [] };
}

/** Accepts a short list of node types. Whatever else the parser knows or learns is unclear. */
function parseBash(command: string, dialect: Dialect): Parsed {
  const parsed: Parsed = { segments: [], targets: [], unclear: [] };
  const visit = (node: SyntaxNode, reported: boolean, depth = 0): void => {
    if (node.type === 'Command' && node.name) {
      const args = node.args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text));
      parsed.segments.push([node.name.value, ...args]);
    }
    if (node.type === 'Redirect' && node.target) parsed.targets.push(node.target.value);
    const kind = reported ? undefined : unclearKind(node, dialect);
    if (kind) parsed.unclear.push({ kind, text: command.slice(node.pos, node.end) });
    if (reported && depth > MAX_DEPTH) return;
    forEachChild(node, (child) => visit(child, reported || kind !== undefined, depth + 1));
  };
  visit(parse(command), false);
  // Shells join continued lines before they find words, so one can hide an operator.
  if (/\S\\\n/.test(command)) parsed.unclear.push({ kind: 'syntax', text: '\\\n' });
  return parsed;
}

function unclearKind(node: SyntaxNode, dialect: Dialect): Unclear['kind'] | undefined {
  switch (node.type) {
    case 'AndOr':
    case 'Pipeline':
    case 'Literal':
    case 'Glob':
    case 'SingleQuoted':
    case 'DoubleQuoted':
    case 'FileDescriptor':
      return undefined;
    case 'Script':
      return node.errors?.length ? 'syntax' : undefined;
    case 'Statement':
      return node.background ? 'syntax' : undefined;
    case 'Command': {
      // With -v these builtins name a variable, and bash runs any command in its subscript.
      const builtin = ['printf', 'test', '['].includes(node.name?.value ?? '');
      const names = node.args.some((arg) => arg.type === 'Word' && arg.value.startsWith('-v'));
      return builtin && names ? 'assignment' : undefined;
    }
    case 'Word':
      return isOpenGlob(node) ? 'substitution' : undefined;
    case 'Redirect':
      return isHarmless(node, dialect) ? undefined : 'redirect';
    case 'HereDoc':
    case 'HereString':
      return 'redirect';
    case 'Assignment':
      return 'assignment';
    case 'SimpleExpansion':
    case 'ParameterExpansion':
    case 'CommandExpansion':
    case 'ArithmeticExpansion':
    case 'ProcessSubstitution':
      return 'substitution';
    default:
      return 'syntax';
  }
}

/** `*.ts` and `src/*` stand for paths, but a bare `*` can turn into an option or a subcommand. */
function isOpenGlob({ parts = [] }: Word): boolean {
  const isPath = parts.some((part) => part.type === 'Literal' && /[./]/.test(part.value));
  return !isPath && parts.some((part) => part.type === 'Glob');
}

function isHarmless({ operator, descriptor, target }: Redirect, dialect: Dialect): boolean {
  if (descriptor && descriptor.end - descriptor.pos > 1) return false;
  if (operator === '>&') return target?.text === '1' || target?.text === '2';
  // To sh, `a &>/dev/null b` is two commands.
  if (operator === '&>' && dialect !== 'bash') return false;
  return ['>', '>>', '<', '&>'].includes(operator) && target?.text === '/dev/null';
}
