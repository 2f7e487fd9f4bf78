// Runs in the sandbox, which has no network: it passes the model's port on to a socket file,
// starts pi, prints its finished messages, and ends it at the step limit.
import { spawn } from 'node:child_process';
import { connect, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';

const [socket, port, maxSteps, ...pi] = process.argv.slice(2);
createServer((client) => pipeline(client, connect(socket), client, () => {})).listen(
  Number(port),
  '127.0.0.1',
);
const { stdout } = spawn(process.execPath, pi, { stdio: ['ignore', 'pipe', 'inherit'] });
let steps = 0;
for await (const line of createInterface(stdout)) {
  const { type, message } = JSON.parse(line);
  if (type === 'message_end') console.log(JSON.stringify(message));
  if (type === 'turn_end' && ++steps === Number(maxSteps)) break;
}
process.stdout.write('', () => process.exit());
