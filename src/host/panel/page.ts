import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { escapeHtml } from '../../common/escapes';

/**
 * Nothing can load, and only our own script can run. The script and styles are in the page, since
 * fetching them through the editor takes longer than running them.
 */
export function pageFor(dist: vscode.Uri): string {
  const nonce = randomUUID();
  const read = (name: string) => readFileSync(vscode.Uri.joinPath(dist, name).fsPath, 'utf8');
  // After `<!--`, HTML may miss the end of a script. The bundler escapes only `</script`.
  const script = read('webview.js').replaceAll('<!--', '<!\\x2d-');
  const { bundle } = vscode.l10n;
  return `<!doctype html>
<html lang="${escapeHtml(bundle ? vscode.env.language : 'en')}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; img-src data: blob:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Loupe</title>
<style nonce="${nonce}">${read('webview.css')}</style>
</head>
<body>
<div id="root" data-l10n="${bundle ? escapeHtml(JSON.stringify(bundle)) : ''}"></div>
<script nonce="${nonce}">${script}</script>
</body>
</html>`;
}
