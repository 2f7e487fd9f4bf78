/* eslint-disable @typescript-eslint/no-require-imports -- VS Code loads it as CommonJS. */
const vscode = require('vscode');

exports.activate = () =>
  vscode.window.registerWebviewViewProvider('empty.view', {
    resolveWebviewView({ webview }) {
      webview.options = { enableScripts: true };
      webview.html = '<!doctype html><p class="welcome">Ready</p>';
    },
  });
