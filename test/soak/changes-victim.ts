// The process that is killed while it changes files and takes them back. It prints each stage.
import fs from 'node:fs';
import { agentOver } from '../support/editing';
import { filesIn } from './files';

const { storage, folder, stages, fatalStage, fatalCall } = JSON.parse(process.argv[2]!);
const agent = agentOver(filesIn(folder), {
  storage,
  listOldFolders: () => [`${storage}/conversations`],
});
agent.run = 'soak';

// It dies just before one of the calls with which the stage changes a disk.
let callsLeft = Infinity;
function watch(module, name: string) {
  const real = module[name];
  module[name] = (...input) =>
    callsLeft-- === 0 ? process.kill(process.pid, 'SIGKILL') : real(...input);
}
for (const name of ['writeFileSync', 'fchmodSync', 'fsync']) watch(fs, name);
for (const name of ['open', 'writeFile', 'rename', 'unlink', 'rmdir', 'mkdir', 'chmod', 'symlink'])
  watch(fs.promises, name);

const COMMAND = [
  'rm old.bin',
  'mv src lib',
  'chmod 755 run.sh',
  'echo 2 >>lib/b',
  'ln -s run.sh link',
  'rm -r dir',
  'echo >dir',
];

const STAGES = {
  migrate: () => agent.pending(),
  edit: () =>
    agent.step(
      ...['src/a', 'linked'].map(
        (path) => ['edit_file', { path, old_text: '1', new_text: '2' }] as const,
      ),
    ),
  command: (isFatal: boolean) =>
    agent.command(
      COMMAND.toSpliced(
        fatalCall,
        0,
        isFatal && fatalCall % 2 ? `kill -9 ${process.pid}; exit` : 'true',
      ).join('; '),
    ),
  move: () => agent.move('lib', 'deep/lib'),
  delete: () => agent.delete('trash'),
  undo: () => agent.undo('soak', true),
  redo: () => agent.redo('soak'),
  reject: () => agent.reject(),
};

void (async () => {
  for (const stage of stages) {
    callsLeft = stage === fatalStage ? fatalCall : Infinity;
    await STAGES[stage](stage === fatalStage);
    fs.writeSync(1, `${stage}\n`);
    if (stage === fatalStage) break;
  }
})();
