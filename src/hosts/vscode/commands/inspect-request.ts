import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { clip } from '../../../common/clip';
import { inspect, listSteps, type LoggedStep } from '../../../conversation/inspection';
import type { Log } from '../../../conversation/log/log';
import { getCalls, getText } from '../../../kernel/message';

const SCHEME = 'loupe-request';

let shown: vscode.Disposable | undefined;

/** Opens a step's request, reply and timeline, read-only. `index` is its reply's place in the log. */
export async function inspectRequest(log: Log, index?: number): Promise<void> {
  const steps = listSteps(log);
  if (!steps.length) throw new Error(l10n.t('This conversation has no steps yet.'));
  const step = steps.find((each) => each.index === index) ?? (await pick(steps));
  if (!step) return;
  const text = JSON.stringify(await inspect(log, step), null, 2);
  shown?.dispose();
  shown = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: () => text,
  });
  const path = `/${log.id}/step-${steps.indexOf(step) + 1}.json`;
  await vscode.window.showTextDocument(vscode.Uri.from({ scheme: SCHEME, path }));
}

async function pick(steps: LoggedStep[]): Promise<LoggedStep | undefined> {
  if (steps.length === 1) return steps[0];
  const items = steps.map((step, index) => {
    const tools = getCalls(step.message).map(({ name }) => name);
    const description = clip([...tools, getText(step.message)].join(' '), 100);
    return { step, label: l10n.t('Step {0}', index + 1), description };
  });
  const options = { placeHolder: l10n.t('Choose a step'), matchOnDescription: true };
  return (await vscode.window.showQuickPick(items.reverse(), options))?.step;
}
