import * as l10n from '@vscode/l10n';
import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { FileDiff, FromPanel } from '../../../protocol';
import { post } from '../../host';
import { Button, Revealed } from '../../ui/controls';
import { readDiffLines, type DiffLine } from './diff-lines';
import './diff.css';

const DIFF_PAGE_LINES = 500;
const LINE_CLASSES: Record<string, string> = { '+': 'inserted', '-': 'removed' };

export function LineCounts({ files }: { files: { added: number; removed: number }[] }): VNode {
  const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0);
  return (
    <span class="counts">
      <span class="plus">+{total('added')}</span> <span class="minus">−{total('removed')}</span>
    </span>
  );
}

interface DiffProps {
  file: FileDiff;
  /** What a click on its path asks for. */
  open: FromPanel;
  /** Goes before the path. */
  lead?: ComponentChildren;
}

export function Diff({ file, open, lead }: DiffProps): VNode {
  const [shown, show] = useState(DIFF_PAGE_LINES);
  const { lines, left } = useMemo(() => {
    const all = file.diff ? file.diff.replace(/\r?\n$/, '').split(/\r?\n/) : [];
    const extension = /\w*$/.exec(file.path)![0];
    return { lines: readDiffLines(all.slice(0, shown), extension), left: all.length - shown };
  }, [file.diff, file.path, shown]);
  return (
    <div class="diff">
      <div class="bar">
        {lead}
        <button type="button" class="path" onClick={() => post(open)}>
          <Revealed text={file.path} />
        </button>
        {file.created && <span class="aside">{l10n.t('new')}</span>}
        {file.deleted && <span class="aside">{l10n.t('deleted')}</span>}
        {lines.length > 0 && <LineCounts files={[file]} />}
      </div>
      {file.movedFrom && (
        <p>
          <Revealed text={l10n.t('Moved from {0}', file.movedFrom)} />
        </p>
      )}
      {file.note && (
        <p>
          <Revealed text={file.note} />
        </p>
      )}
      {lines.length > 0 && <pre tabIndex={0}>{lines.map(drawLine)}</pre>}
      {left > 0 && (
        <Button
          label={l10n.t('Show More ({0} lines left)', left)}
          does={() => show(shown + DIFF_PAGE_LINES)}
        />
      )}
    </div>
  );
}

function drawLine({ sign, number, runs }: DiffLine, index: number): VNode | null {
  if (sign === '@') return index > 0 ? <div class="gap" /> : null;
  if (sign === '\\') return <div class="no-end">{l10n.t('No newline at end of file')}</div>;
  return (
    <div class={LINE_CLASSES[sign]} data-number={number} data-sign={sign.replace('-', '−')}>
      <span>
        {runs.map(({ text, scope, isChanged }) => (
          <span class={scope}>
            {isChanged ? (
              <span class="changed">
                <Revealed text={text} />
              </span>
            ) : (
              <Revealed text={text} />
            )}
          </span>
        ))}
      </span>
    </div>
  );
}
