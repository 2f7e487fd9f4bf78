import type { EditDetails } from '../../../protocol';
import { drawPlainCard, type Card, type CardProps } from './card';
import { Diff, LineCounts } from './diff';

export function drawEditCard({ files }: EditDetails, { result }: CardProps): Card {
  const body = (
    <>
      {files.map((file) => (
        <Diff file={file} open={{ type: 'open', citation: file.path }} />
      ))}
      {drawPlainCard({ result }).body}
    </>
  );
  return { figures: <LineCounts files={files} />, body };
}
