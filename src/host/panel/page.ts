import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { escapeHtml } from '../../common/escapes';
import { needsFormatter, type ToPanel } from '../../protocol';

/** The editor parses the page anew each time it is shown, so more than this is sent as messages. */
const MAX_FIRST_CHARS = 100_000;

const read = (dist: vscode.Uri, name: string) =>
  readFileSync(vscode.Uri.joinPath(dist, name).fsPath, 'utf8');

export function formatterScript(dist: vscode.Uri): string {
  return read(dist, 'formatter.js');
}

/**
 * Nothing can load, and only our own scripts can run. They and the styles are in the page, since
 * fetching them through the editor takes longer than running them. So are the `first` messages,
 * which lets the page draw itself once.
 */
export function pageFor(dist: vscode.Uri, first: ToPanel[]): string {
  const nonce = randomUUID();
  const hash = read(dist, 'formatter.sha256');
  // After `<!--`, HTML may miss the end of a script. The bundler escapes only `</script`.
  const inline = (script: string) =>
    `<script nonce="${nonce}">${script.replaceAll('<!--', '<!\\x2d-')}</script>`;
  const firstJson = JSON.stringify(first);
  const fits = firstJson.length <= MAX_FIRST_CHARS;
  const { bundle } = vscode.l10n;
  return `<!doctype html>
<html lang="${escapeHtml(bundle ? vscode.env.language : 'en')}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}' 'sha256-${hash}'; style-src 'nonce-${nonce}'; img-src data: blob:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Loupe</title>
<style nonce="${nonce}">${read(dist, 'webview.css')}</style>
</head>
<body>
<div id="root" data-l10n="${bundle ? escapeHtml(JSON.stringify(bundle)) : ''}" data-page="${randomUUID()}" data-first="${fits ? escapeHtml(firstJson) : ''}"></div>
${fits && first.some(needsFormatter) ? inline(formatterScript(dist)) : ''}
${inline(read(dist, 'webview.js'))}
</body>
</html>`;
}
