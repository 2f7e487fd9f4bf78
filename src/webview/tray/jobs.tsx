import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { JobStatus } from '../../protocol';
import { Button, Clock, Fold, Icon, Output } from '../ui/controls';
import { formatDuration } from '../ui/labels';
import './jobs.css';

/** The commands that run in the background. Each unfolds to its latest output. */
export function Jobs({ jobs }: { jobs: JobStatus[] }): VNode {
  return (
    <>
      {jobs.map((job) => (
        <Job key={job.id} {...job} />
      ))}
    </>
  );
}

function Job({ id, command, startedAt, output, address }: JobStatus): VNode {
  const summary = (
    <>
      <Icon name="terminal" label={l10n.t('Running in the background')} />
      <span class="subject" title={command}>
        {command}
      </span>
      <span class="aside">
        <Clock text={(now) => formatDuration(now - startedAt)} />
      </span>
    </>
  );
  return (
    <div class="job">
      <Fold summary={summary}>
        <div class="tail">
          <Output>{output || l10n.t('No output yet.')}</Output>
        </div>
      </Fold>
      <Button label={l10n.t('End {0}', command)} icon="stop" does={{ type: 'stopJob', id }} />
      {address && <a href={address}>{address}</a>}
      {output && <span class="last-line">{output.slice(output.lastIndexOf('\n') + 1)}</span>}
    </div>
  );
}
