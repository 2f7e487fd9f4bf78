import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Files } from './projects';
import { TASK_PATH } from './sandbox';
import type { Task } from './tasks';

/** A reply that pastes a whole search or folder has not answered. */
const MAX_ANSWER_CHARS = 400;
const CHECK_MS = 60_000;

/** Makes `files` all that is in `folder`, which itself stays, since an editor has it open. */
export function layOut(folder: string, files: Files): void {
  for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

function filesIn(folder: string): Files {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((at) => [relative(folder, at), readFileSync(at, 'utf8')]));
}

/** `sandbox` goes before the hidden tests, which run whatever the agent wrote. */
export function isSolved(task: Task, folder: string, answer: string, sandbox: readonly string[]) {
  const files = filesIn(folder);
  if (task.answer) {
    const intact = Object.entries(task.files).every(([name, text]) => files[name] === text);
    return intact && answer.length <= MAX_ANSWER_CHARS && task.answer.test(answer);
  }
  if (Object.values(files).some((text) => task.gone && text.match(task.gone))) return false;
  const { name, text, command } = task.hidden;
  layOut(folder, { ...files, [name]: text });
  const [program, ...args] = [...sandbox, 'sh', '-c', command];
  const env = { PATH: TASK_PATH };
  return spawnSync(program, args, { cwd: folder, env, timeout: CHECK_MS }).status === 0;
}
