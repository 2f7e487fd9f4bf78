import * as l10n from '@vscode/l10n';
import type { EditDetails } from '../../../protocol';
import { Line, Output } from '../../ui/controls';
import type { Card } from './card';
import { Diff, LineCounts } from './diff';

export function drawEditCard({ files, output, errors = [] }: EditDetails): Card {
  const body = (
    <>
      {output && <Output>{output}</Output>}
      {files.map((file) => (
        <Diff file={file} open={{ type: 'open', citation: file.path }} />
      ))}
      {errors.map(({ path, line, message }) => (
        <Line icon="error">{`${path}:${line} ${message}`}</Line>
      ))}
    </>
  );
  const figures = (
    <>
      {errors.length > 0 && <span class="minus">{l10n.t('new errors')} </span>}
      {files.some(({ added, removed }) => added + removed > 0) && <LineCounts files={files} />}
    </>
  );
  return { figures, body };
}
