import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { QueuedMessage, Status } from '../../protocol';
import { post } from '../host';
import { Button, Line } from '../ui/controls';
import { InlineEditor } from '../ui/inline-editor';
import { Changes } from './changes';
import { Jobs } from './jobs';
import { PinnedTasks } from './tasks';
import './tray.css';

/** What stays in view above the input until it is dealt with. */
export function Tray({ status }: { status: Status }): VNode {
  const { elsewhere, trusted, warnings, jobs, queue, tasks, running } = status;
  const [dismissed, setDismissed] = useState<string[]>([]);
  return (
    <div class="tray">
      {elsewhere && (
        <div class="item">
          <Line icon="lock">
            {l10n.t('Read-only: another window is running this conversation.')}
          </Line>
          <Button label={l10n.t('Fork')} look="primary" does={{ type: 'fork' }} />
        </div>
      )}
      {!trusted && (
        <div class="item">
          <Line icon="shield">
            {l10n.t('This workspace is not trusted, so Loupe can only read.')}
          </Line>
        </div>
      )}
      {warnings
        .filter((warning) => !dismissed.includes(warning))
        .map((warning) => (
          <div class="item" key={warning}>
            <Line icon="warning">{warning}</Line>
            <Button
              label={l10n.t('Dismiss')}
              icon="close"
              does={() => setDismissed([...dismissed, warning])}
            />
          </div>
        ))}
      {tasks.length > 0 && <PinnedTasks tasks={tasks} open={status.questions.length === 0} />}
      <Jobs jobs={jobs} />
      <Changes status={status} />
      {queue.map((item) => (
        <Queued key={item.id} {...item} />
      ))}
      {queue.length > 0 && !running && !elsewhere && (
        <div class="item">
          <span class="subject">{l10n.t('The queue is on hold.')}</span>
          <Button label={l10n.t('Resume')} look="secondary" does={{ type: 'resume' }} />
        </div>
      )}
    </div>
  );
}

function Queued({ id, text, attached }: QueuedMessage): VNode {
  const [editing, setEditing] = useState(false);
  const summary = [...attached, text].filter(Boolean).join(' · ');
  const edit = () => {
    post({ type: 'holdQueued', id });
    setEditing(true);
  };
  const save = (edited: string) => post({ type: 'editQueued', id, text: edited });
  // Only this lets the message go: the user may leave the field to look something up.
  const done = (edited?: string) => {
    if (edited) save(edited);
    post({ type: 'holdQueued' });
    setEditing(false);
  };
  const remove = () => {
    post({ type: 'editQueued', id });
    if (editing) done();
  };
  return (
    <div class="item">
      <span class="aside">{l10n.t('Queued')}</span>
      {editing ? (
        <InlineEditor label={l10n.t('Queued text')} text={text} save={save} done={done} />
      ) : (
        <span class="subject" title={summary}>
          {summary}
        </span>
      )}
      <Button
        label={editing ? l10n.t('Done') : l10n.t('Edit Queued Text')}
        icon={editing ? 'check' : 'edit'}
        does={editing ? () => done() : edit}
      />
      <Button label={l10n.t('Remove from Queue')} icon="close" does={remove} />
    </div>
  );
}
