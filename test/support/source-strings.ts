import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';

/** Every text that the host and the panel pass to `l10n.t`. */
export function sourceStrings(): string[] {
  const strings = new Set<string>();
  const names = readdirSync('src', { recursive: true, encoding: 'utf8' });
  for (const name of names.filter((each) => /\.tsx?$/.test(each)).sort()) {
    const text = readFileSync(join('src', name), 'utf8');
    const source = ts.createSourceFile(name, text, ts.ScriptTarget.Latest);
    const visit = (node: ts.Node): void => {
      if (ts.isCallExpression(node) && /\bl10n\.t$/.test(node.expression.getText(source))) {
        const [message] = node.arguments;
        assert.ok(message && ts.isStringLiteral(message), `${name}: ${node.getText(source)}`);
        strings.add(message.text);
      }
      node.forEachChild(visit);
    };
    visit(source);
  }
  return [...strings];
}
