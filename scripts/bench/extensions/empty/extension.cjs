const vscode = require('vscode');

exports.activate = () =>
  vscode.window.registerWebviewViewProvider('empty.view', {
    resolveWebviewView({ webview }) {
      webview.options = { enableScripts: true };
      webview.html = '<!doctype html><p class="welcome">Ready</p>';
    },
  });
