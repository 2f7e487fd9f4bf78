import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Models } from '../../../app/models';
import type { CheckResult } from '../../../providers/check-connection';
import { cancellable } from './progress';

const MARKS = { passed: '✓', warning: '⚠', failed: '✗', skipped: '–' };

/** Nothing, if the user cancels. */
export function runChecks(models: Models, name?: string): Promise<CheckResult[] | undefined> {
  const title = l10n.t('Checking {0}', models.find(name)?.name ?? '');
  return cancellable(title, async (signal, report) => {
    const findings: CheckResult[] = [];
    for await (const finding of models.check(signal, name)) {
      findings.push(finding);
      report(formatFinding(finding));
    }
    return findings;
  });
}

/** Resolves with the finding whose button the user pressed. */
export async function showReport(findings: CheckResult[]): Promise<CheckResult | undefined> {
  const buttons = findings.flatMap((finding) => {
    const title = getButtonTitle(finding);
    return title ? [{ title, finding }] : [];
  });
  const options = { modal: true, detail: findings.map(formatFinding).join('\n') };
  const pressed = await (findings.some(({ status }) => status === 'failed')
    ? vscode.window.showErrorMessage(l10n.t('The model is not ready.'), options, ...buttons)
    : vscode.window.showInformationMessage(l10n.t('The model works.'), options, ...buttons));
  return pressed?.finding;
}

function formatFinding({ check, status, text }: CheckResult): string {
  const titles = {
    server: l10n.t('Server'),
    key: l10n.t('API key'),
    streaming: l10n.t('Streaming'),
    tools: l10n.t('Tool calls'),
    reasoning: l10n.t('Reasoning'),
    usage: l10n.t('Usage'),
    window: l10n.t('Context window'),
  };
  return `${MARKS[status]} ${titles[check]}: ${text}`;
}

function getButtonTitle({ fix, contextWindow }: CheckResult): string | undefined {
  if (contextWindow) return l10n.t('Use {0} Tokens', contextWindow);
  if (fix === 'setKey') return l10n.t('Set API Key');
  if (fix === 'selectModel') return l10n.t('Select Model');
  return fix && l10n.t('Open Settings');
}
