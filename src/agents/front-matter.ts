import * as l10n from '@vscode/l10n';
import { isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';

export class Malformed extends Error {
  constructor(
    readonly line: number,
    message: string,
  ) {
    super(message);
  }
}

/** A Markdown file that starts with YAML between two `---` lines. Every fault names its line. */
export class FrontMatter {
  readonly body: string;
  private readonly lines = new LineCounter();
  private readonly fields;

  constructor(text: string) {
    const [all, yaml] = /^(\s*---[ \t]*\r?\n(?:.*\r?\n)*?)---[ \t]*(?:\r?\n|$)/.exec(text) ?? [];
    if (!all || !yaml) {
      throw new Malformed(1, l10n.t('Start the file with its fields between two --- lines.'));
    }
    this.body = text.slice(all.length).trim();
    this.fields = parseDocument(withQuotes(yaml), { lineCounter: this.lines, prettyErrors: false });
    const [error] = this.fields.errors;
    if (error) throw new Malformed(this.lines.linePos(error.pos[0]).line, error.message);
  }

  text(key: string): string | undefined {
    const value = this.fields.get(key) ?? undefined;
    if (value === undefined || typeof value === 'string') return value?.trim();
    throw this.fault(key, l10n.t('{0} must be text.', key));
  }

  required(key: string): string {
    const value = this.text(key);
    if (value) return value;
    throw this.fault(key, l10n.t('Add a line that gives the {0}.', key));
  }

  /** A YAML list, or words with commas between them. */
  list(key: string): string[] | undefined {
    if (!this.fields.has(key)) return undefined;
    const node = this.fields.get(key) ?? '';
    const value = isSeq(node) ? node.items.map((item) => isScalar(item) && item.value) : node;
    const items = typeof value === 'string' ? value.split(/[\s,]+/).filter(Boolean) : value;
    if (Array.isArray(items) && items.every((item) => typeof item === 'string')) return items;
    throw this.fault(key, l10n.t('{0} must be a list of names.', key));
  }

  fault(key: string, message: string): Malformed {
    const node = this.fields.get(key, true);
    const offset = isNode(node) ? node.range?.[0] : undefined;
    return new Malformed(offset ? this.lines.linePos(offset).line : 1, message);
  }
}

/** Other agents take `description: Use for: x` and `hint: [a] [b]`, which YAML does not. */
function withQuotes(yaml: string): string {
  const isValid = (text: string) => parseDocument(text).errors.length === 0;
  if (isValid(yaml)) return yaml;
  // An unclosed quote or bracket stays a fault.
  return yaml.replace(
    /^(?!tools:)([\w-]+): +(\[.*\].*|[^\s"'[{].*)/gm,
    (line, key: string, value: string) =>
      isValid(line) ? line : `${key}: ${JSON.stringify(value)}`,
  );
}
