import * as l10n from '@vscode/l10n';
import type { AnswerDetails, TasksDetails } from '../../../protocol';
import { TaskList } from '../../tray/tasks';
import type { Card } from './card';

export function drawAnswerCard({ question, answer = l10n.t('No answer') }: AnswerDetails): Card {
  const body = (
    <>
      <p dir="auto">{question}</p>
      <p dir="auto">
        <strong>{answer}</strong>
      </p>
    </>
  );
  return { figures: answer.length > 24 ? l10n.t('Answered') : answer, body };
}

export function drawTasksCard({ tasks }: TasksDetails): Card {
  const done = tasks.filter(({ status }) => status === 'done').length;
  return { figures: l10n.t('{0} of {1}', done, tasks.length), body: <TaskList tasks={tasks} /> };
}
