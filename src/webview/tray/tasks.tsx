import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { Task } from '../../protocol';
import { Fold, Icon } from '../ui/controls';

/** It folds to its current task while a decision needs the room. */
export function PinnedTasks({ tasks, open }: { tasks: Task[]; open: boolean }): VNode {
  const done = tasks.filter(({ status }) => status === 'done').length;
  const summary = (
    <>
      <span class="subject">
        {(!open && tasks.find(({ status }) => status === 'doing')?.text) || l10n.t('Tasks')}
      </span>
      <span class="aside">{l10n.t('{0} of {1}', done, tasks.length)}</span>
    </>
  );
  return (
    <div class="pinned">
      <Fold summary={summary} open={open}>
        <TaskList tasks={tasks} label={l10n.t('Tasks')} />
      </Fold>
    </div>
  );
}

export function TaskList({ tasks, label }: { tasks: Task[]; label?: string }): VNode {
  const marks = {
    todo: <Icon name="circleLarge" label={l10n.t('To do')} />,
    doing: <Icon name="move" label={l10n.t('In progress')} />,
    done: <Icon name="check" label={l10n.t('Done')} />,
  };
  return (
    <ul class="tasks" role="list" aria-label={label}>
      {tasks.map(({ text, status }) => (
        <li class={status}>
          {marks[status]}
          <span dir="auto">{text}</span>
        </li>
      ))}
    </ul>
  );
}
