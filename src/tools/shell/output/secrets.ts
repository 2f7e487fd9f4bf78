import { readFileSync, statSync } from 'node:fs';

const WITHHELD = '[secret withheld]';
/** A longer value is withheld in pieces of this length. */
export const MAX_VALUE_CHARS = 2_000;
const MAX_FILE_BYTES = 1_000_000;

const ASSIGNMENT =
  /^[#;\s]*(?:export\s+|-\s+)?["']?([\w./:@-]+?)["']?\s*(?:=|:\s|(?<=["']):)\s*(.*)$/;
const QUOTED = /^(["'`])((?:\\.|(?!\1).)*)\1/;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;
const SENSITIVE_NAME =
  /password|secret|(pass|passwd|phrase|pwd?|token|key|credentials?|salt|auth|pin)_?\d*$/i;
/** Names whose value tells how something is set up, and appears in ordinary output. */
const DESCRIPTIVE_NAME =
  /(name|app|project|title|host|domain|env|mode|type|driver|connection|backend|provider|module|model|zone|tz|user|db|database|bucket|dir|path|file)$/i;
/** Under any other name, a longer run of words is more likely a passphrase. */
const MAX_WORDS_CHARS = 11;
const WORDS = /^(?=.{0,16}$)[A-Z]?[a-z]+([ ._/-][A-Z]?[a-z]+)*$/;
/** Passwords in an address or a connection string, in `.netrc` and in `.pgpass`. */
const PASSWORDS = [
  /:\/\/[^\s/:@]*:([^\s/]+)@/g,
  /:\/\/([\w-]{20,})[:@]/g,
  /(?:\bpassword[ \t]+(?![=:])|[;?&](?:password|pwd|token|key)=)([^\s;&"']+)/gi,
  /^[^\s:]+:(?:\d+|\*):[^\s:]+:[^\s:]+:(.+)$/gm,
  /authorization: *\w+ +([^\s"]+)/gi,
];
/** Ordinary under any name: withholding these would garble output and protect nothing. */
const ORDINARY = [
  /^(true|false|development|production|localhost|password|postgres|secret|example|changeme)$/i,
  /^\w+:\/\/(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?(\/[a-z\d]{0,12}){0,3}$/,
  /^\d{1,4}0{2,}$/,
  /^\$\{?\w+\}?$/,
];
/** Ordinary unless the name says otherwise: a number, a region, a site or a path. */
const PLAIN = [
  /^[\d.:]{0,15}$/,
  /^[a-z]{2}-[a-z]+-\d$/,
  /^https?:\/\/[a-z.-]+(:\d+)?\/?$/,
  /^\.{0,2}(\/[a-z._-]{1,16})+\/?$/,
];

/** The values of the workspace's secret files. One that was seen stays withheld in this window. */
export class Secrets {
  private readonly values = new Set<string>();
  private readonly stamps = new Map<string, string>();

  /** Reads those that have changed. Of Git's configuration, only the passwords are secret. */
  learn(secretFiles: string[], gitConfigs: string[]): void {
    this.add(secretFiles.flatMap((path) => findValues(this.readIfChanged(path))));
    this.add(gitConfigs.flatMap((path) => findPasswords(this.readIfChanged(path))));
  }

  /** A command does not inherit these variables, but it can print the profile that sets them. */
  learnVariables(env: NodeJS.ProcessEnv, names: string[]): void {
    this.add(names.map((name) => env[name] ?? '').filter((value) => isSecret(value, '')));
  }

  private add(values: string[]): void {
    for (const value of values) {
      for (let start = 0; start < value.length; start += MAX_VALUE_CHARS) {
        const from = Math.max(0, Math.min(start, value.length - MAX_VALUE_CHARS));
        this.values.add(value.slice(from, from + MAX_VALUE_CHARS));
      }
    }
  }

  /** `before` and `after` surround the text, so that a value that is cut by its edge is found. */
  withhold(text: string, before = '', after = ''): string {
    const whole = before + text + after;
    const spans: [start: number, end: number][] = [];
    for (const value of this.values) {
      for (let at = whole.indexOf(value); at >= 0; at = whole.indexOf(value, at + value.length)) {
        spans.push([at - before.length, at - before.length + value.length]);
      }
    }
    let shown = '';
    let done = 0;
    for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
      if (end <= done || start >= text.length) continue;
      if (start >= done || !shown) shown += text.slice(done, Math.max(start, 0)) + WITHHELD;
      done = end;
    }
    return shown + text.slice(done);
  }

  private readIfChanged(path: string): string {
    try {
      const stats = statSync(path);
      const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
      if (!stats.isFile() || stats.size > MAX_FILE_BYTES || this.stamps.get(path) === stamp) {
        return '';
      }
      const bytes = readFileSync(path);
      // Windows PowerShell's `>` writes UTF-16.
      const text = bytes.toString(bytes[0] === 0xff ? 'utf16le' : 'utf8');
      this.stamps.set(path, stamp);
      return text.includes('\0') ? '' : text;
    } catch {
      // What we cannot read, a command cannot print.
      return '';
    }
  }
}

/** Reads `.env`, INI, YAML and JSON line by line. A line that assigns nothing is a value itself. */
export function findValues(text: string): string[] {
  const lines = text.replace(CERTIFICATE, '').split(/[\r\n]+/);
  const values = lines.flatMap((untrimmed) => {
    const line = untrimmed.trim();
    const [, name, rest = ''] = ASSIGNMENT.exec(line) ?? [];
    // The last line of a key ends in `=`, which only looks like an assignment.
    if (name === undefined || (/^=*["']?$/.test(rest) && /^(?=.*[a-z])[^_]{20}/.test(line))) {
      const isStructure = /^(#|;|\[.*\]$|-----)/.test(line);
      return isStructure ? [] : [unquote(line)].filter((value) => isSecret(value, ''));
    }
    // A key on one line is printed on several by the program that loads it.
    const parts = unquote(rest).split('\\n');
    return parts.filter((part) => !part.startsWith('-----') && isSecret(part, name));
  });
  const members = [...text.matchAll(/"([\w-]+)"\s*:\s*"([^"\\]+)"/g)].flatMap(
    ([, name = '', value = '']) => (isSecret(value, name) ? value : []),
  );
  return [...values, ...members, ...findPasswords(lines.filter((l) => l[0] !== '#').join('\n'))];
}

function findPasswords(text: string): string[] {
  return PASSWORDS.flatMap((pattern) => [...text.matchAll(pattern)])
    .map(([, password = '']) => password)
    .filter((password) => isSecret(password, 'password'));
}

function unquote(value: string): string {
  return QUOTED.exec(value)?.[2] ?? value.replace(/\s+#.*/, '').replace(/^["']|["',]+$/g, '');
}

function isSecret(value: string, name: string): boolean {
  if (ORDINARY.some((pattern) => pattern.test(value))) return false;
  if (SENSITIVE_NAME.test(name)) return value.length >= 6;
  if (WORDS.test(value)) return value.length > MAX_WORDS_CHARS && !DESCRIPTIVE_NAME.test(name);
  return value.length >= 8 && !PLAIN.some((pattern) => pattern.test(value));
}
