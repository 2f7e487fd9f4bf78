import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

/** Nothing remote can load, and only our own script can run. */
export function pageFor(webview: vscode.Webview, dist: vscode.Uri): string {
  const nonce = randomUUID();
  const url = (name: string) =>
    escaped(String(webview.asWebviewUri(vscode.Uri.joinPath(dist, name))));
  const { bundle } = vscode.l10n;
  return `<!doctype html>
<html lang="${escaped(bundle ? vscode.env.language : 'en')}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; img-src data: blob:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Loupe</title>
<link rel="stylesheet" href="${url('webview.css')}">
</head>
<body>
<div id="root" data-l10n="${bundle ? escaped(JSON.stringify(bundle)) : ''}"></div>
<script nonce="${nonce}" src="${url('webview.js')}"></script>
</body>
</html>`;
}

function escaped(text: string): string {
  return text.replace(/[&"<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}
