/** @import { Loupe, Memory, Tool } from '../../api/loupe' */
// eslint-disable-next-line @typescript-eslint/no-require-imports -- VS Code loads it as CommonJS.
const vscode = require('vscode');

/** @param {string} text */
function countWords(text) {
  let count = 0;
  for (const { isWordLike } of new Intl.Segmenter(undefined, { granularity: 'word' }).segment(
    text,
  )) {
    if (isWordLike) count++;
  }
  return count;
}

/**
 * Models are poor at counting, so a length limit is better checked by a tool.
 * @type {Tool}
 */
const wordCount = {
  name: 'word_count',
  description: 'Count the words in a text exactly.',
  schema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
  readOnly: true,
  async run(input) {
    const { text } = Object(input);
    if (typeof text !== 'string') throw new Error('A right call: {"text": "Count these words."}');
    return `${countWords(text)} words`;
  },
};

/**
 * When revising prose, the brief and the latest drafts matter, and the drafts between do not.
 * @type {Memory}
 */
const briefAndLatest = {
  async compact([brief, ...rest], { targetTokens, estimate }) {
    let room = targetTokens - estimate(brief);
    const lastDropped = rest.findLastIndex((message) => (room -= estimate(message)) < 0);
    return [brief, ...rest.slice(lastDropped + 1)];
  },
};

/**
 * Opens a shorter version of the selection, or of the whole file, beside it.
 * @param {Loupe} loupe
 */
async function shorten(loupe) {
  const { document, selection } = vscode.window.activeTextEditor ?? {};
  const original = document?.getText(selection?.isEmpty ? undefined : selection) ?? '';
  const limit = Math.ceil(countWords(original) / 2);
  if (limit === 0) return void vscode.window.showWarningMessage('Select some text to shorten.');

  const { outcome, text } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: 'Shortening', cancellable: true },
    (progress, cancellation) => {
      const controller = new AbortController();
      cancellation.onCancellationRequested(() => controller.abort());
      return loupe.run({
        prompt: `Shorten this text to ${limit} words or fewer, and check with word_count. Change no file. Reply with the new text only.\n\n${original}`,
        signal: controller.signal,
        onEvent(event) {
          if (event.type === 'tool_end') progress.report({ message: event.result.text });
          if (event.type === 'error') vscode.window.showErrorMessage(event.message);
        },
      });
    },
  );
  if (outcome === 'done') {
    const draft = await vscode.workspace.openTextDocument({ content: text });
    await vscode.window.showTextDocument(draft, vscode.ViewColumn.Beside);
  } else if (outcome !== 'stopped' && outcome !== 'error') {
    vscode.window.showWarningMessage(`Loupe did not finish: ${outcome}.`);
  }
}

/** @param {vscode.ExtensionContext} context */
exports.activate = (context) => {
  /** @type {Loupe} Active already, as package.json lists it in `extensionDependencies`. */
  const loupe = vscode.extensions.getExtension('loupe.loupe')?.exports;
  context.subscriptions.push(
    loupe.registerTool(wordCount),
    loupe.registerMemory('brief-and-latest', () => briefAndLatest),
    vscode.commands.registerCommand('wordCount.shorten', () => shorten(loupe)),
  );
};
