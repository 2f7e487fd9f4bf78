/* eslint-disable @typescript-eslint/no-require-imports -- VS Code loads it as CommonJS. */
const { existsSync, readFileSync } = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const vscode = require('vscode');

const POLL_MS = 500;

/** Shows what `npm start` writes to a file about the model that it is fetching. */
exports.activate = () => {
  const file = process.env.LOUPE_START_PROGRESS;
  if (!file || !existsSync(file)) return;
  // The last whole line.
  const read = () => JSON.parse(readFileSync(file, 'utf8').split('\n').at(-2));
  if (read().state === 'failed') vscode.window.showWarningMessage(read().text);
  if (read().state !== 'working') return;
  const options = { location: vscode.ProgressLocation.Notification, title: 'Local model' };
  vscode.window.withProgress(options, async (progress) => {
    let now = read();
    for (; now.state === 'working'; now = read()) {
      progress.report({
        message: `${now.text}. [Show Map](command:loupe.showMap) works without it.`,
      });
      await sleep(POLL_MS);
    }
    if (now.state === 'ready') vscode.window.showInformationMessage(now.text);
    if (now.state === 'failed') vscode.window.showWarningMessage(now.text);
  });
};
