/* eslint-disable @typescript-eslint/no-require-imports -- VS Code loads it as CommonJS. */
const { createServer } = require('node:http');
const { json } = require('node:stream/consumers');
const vscode = require('vscode');

/** GET tells which shell the editor has. POST gives a task to Loupe. */
exports.activate = () => {
  createServer(async (request, response) => {
    if (request.method === 'GET') return response.end(vscode.env.shell);
    const loupe = await vscode.extensions.getExtension('loupe.loupe').activate();
    const { prompt, limitMs } = await json(request);
    const result = await loupe.run({ prompt, signal: AbortSignal.timeout(limitMs) });
    await vscode.commands.executeCommand('workbench.action.closeAllEditors');
    return response.end(JSON.stringify(result));
  }).listen(Number(process.env.DRIVER_PORT), '127.0.0.1');
};
