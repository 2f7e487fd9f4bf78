import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { FileDiff, FromPanel } from '../../../protocol';
import { post } from '../../host';
import { Button, Revealed } from '../../ui/controls';

const DIFF_PAGE_LINES = 500;
const LINE_CLASSES: Record<string, string> = { '+': 'inserted', '-': 'removed', '@': 'hunk' };

export function LineCounts({ files }: { files: { added: number; removed: number }[] }): VNode {
  const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0);
  return (
    <span class="counts">
      <span class="plus">+{total('added')}</span> <span class="minus">−{total('removed')}</span>
    </span>
  );
}

export function Diff({ file, open }: { file: FileDiff; open: FromPanel }): VNode {
  const [shown, show] = useState(DIFF_PAGE_LINES);
  const lines = file.diff.replace(/\r?\n$/, '').split(/\r?\n/);
  return (
    <div class="diff">
      <div class="bar">
        <button type="button" class="path" onClick={() => post(open)}>
          <Revealed text={file.path} />
        </button>
        {file.created && <span class="aside">{l10n.t('new')}</span>}
        <LineCounts files={[file]} />
      </div>
      <pre tabIndex={0}>
        {lines.slice(0, shown).map((line) => (
          <div class={LINE_CLASSES[line.charAt(0)]}>
            <Revealed text={line} />
          </div>
        ))}
      </pre>
      {lines.length > shown && (
        <Button
          label={l10n.t('Show More ({0} lines left)', lines.length - shown)}
          does={() => show(shown + DIFF_PAGE_LINES)}
        />
      )}
    </div>
  );
}
