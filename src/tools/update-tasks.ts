import * as z from 'zod/mini';
import { clip } from '../common/clip';
import { defineTool, type ToolDefinition } from './define-tool';

const MAX_TASKS = 50;
const MAX_TASK_CHARS = 300;

export interface Task {
  text: string;
  status: 'todo' | 'doing' | 'done';
}

export interface TasksDetails {
  kind: 'tasks';
  tasks: Task[];
}

export function updateTasksTool(): ToolDefinition {
  return defineTool({
    description: 'Replace the task list that the user sees. For work of several steps.',
    input: {
      tasks: z.array(z.object({ text: z.string(), status: z.enum(['todo', 'doing', 'done']) })),
    },
    example: { tasks: [{ text: 'Add the option', status: 'doing' }] },
    run(input) {
      if (input.tasks.length > MAX_TASKS) throw new Error(`Give at most ${MAX_TASKS} tasks.`);
      const tasks = input.tasks.map(({ text, status }) => ({
        text: clip(text.trim(), MAX_TASK_CHARS),
        status,
      }));
      if (tasks.some(({ text }) => !text)) throw new Error('Every task needs a text.');
      const done = tasks.filter(({ status }) => status === 'done').length;
      const details: TasksDetails = { kind: 'tasks', tasks };
      return Promise.resolve({ text: `${done} of ${tasks.length} done.`, details });
    },
  });
}

/** For a model whose own calls have left its context. */
export function describeTasks(tasks: Task[]): string {
  return ['Your task list:', ...tasks.map(({ text, status }) => `- [${status}] ${text}`)].join(
    '\n',
  );
}
