import * as l10n from '@vscode/l10n';
import type { CommandDetails } from '../../../protocol';
import { Line } from '../../ui/controls';
import { formatDuration } from '../../ui/labels';
import { drawPlainCard, type Card, type CardProps } from './card';

export function drawCommandCard(details: CommandDetails, props: CardProps): Card {
  const { exitCode, timedOut, durationMs, changedUnknown } = details;
  const killed = timedOut ? l10n.t('Timed out') : props.failure;
  const ending = exitCode === undefined ? killed : l10n.t('exit {0}', exitCode);
  const body = (
    <>
      {drawPlainCard(props).body}
      {changedUnknown && (
        <Line icon="warning">{l10n.t('Loupe could not tell which files this changed.')}</Line>
      )}
    </>
  );
  return { figures: [ending, formatDuration(durationMs)].filter(Boolean).join(' · '), body };
}
