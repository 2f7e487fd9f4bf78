import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { escapeHtml } from '../../../common/escapes';

/**
 * Loads the bundle `name` into a webview, where only our own scripts can run. It is written into the
 * page, since fetching it through the editor takes longer than running it.
 */
export function loadPage(webview: vscode.Webview, dist: vscode.Uri, name: string): void {
  const folder = vscode.Uri.joinPath(dist, 'webview');
  const read = (file: string) => readFileSync(vscode.Uri.joinPath(folder, file).fsPath, 'utf8');
  // After `<!--`, HTML may miss the end of a script. The bundler escapes only `</script`.
  const script = read(`${name}.js`).replaceAll('<!--', '<!\\x2d-');
  const nonce = randomUUID();
  const { bundle } = vscode.l10n;
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = `<!doctype html>
<html lang="${escapeHtml(bundle ? vscode.env.language : 'en')}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; img-src data: blob:; font-src ${webview.cspSource}; base-uri ${webview.cspSource}; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Loupe</title>
<base href="${escapeHtml(String(webview.asWebviewUri(folder)))}/">
<style nonce="${nonce}">${read(`${name}.css`)}</style>
</head>
<body>
<div id="root" data-l10n="${bundle ? escapeHtml(JSON.stringify(bundle)) : ''}"></div>
<script type="module" nonce="${nonce}">${script}</script>
</body>
</html>`;
}
