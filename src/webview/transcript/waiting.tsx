import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { Button, Clock, Line } from '../ui/controls';
import { formatDuration } from '../ui/labels';

/** `since` is when the model was last heard from. */
export function Silence({ since }: { since: number }): VNode {
  const describe = (now: number) =>
    l10n.t('The model has sent nothing for {0}.', formatDuration(now - since));
  return (
    <div class="outcome">
      <Line icon="warning">
        <Clock text={describe} />
      </Line>
      <div class="buttons">
        <Button label={l10n.t('Retry')} look="secondary" does={{ type: 'retrySilent' }} />
      </div>
    </div>
  );
}
