import { Console } from 'node:console';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import Mocha from 'mocha';

/** What the launcher asks of the extension host, as JSON in `LOUPE_TEST_PLAN`. */
export interface TestPlan {
  files: string[];
  /** Where on loopback the launcher listens for output. */
  port: number;
  /** Receives the number of failures, once every test has run. */
  resultFile: string;
}

/** Called by the editor, inside its extension host. */
export async function run(): Promise<void> {
  const { files, port, resultFile }: TestPlan = JSON.parse(process.env.LOUPE_TEST_PLAN!);
  const socket = connect(port, '127.0.0.1');
  globalThis.console = new Console(socket);
  Mocha.reporters.Base.consoleLog = console.log;
  try {
    const mocha = new Mocha({ timeout: 60_000, color: false, forbidOnly: true, failZero: true });
    for (const file of files) mocha.addFile(file);
    const failures = await new Promise((resolve) => mocha.run(resolve));
    writeFileSync(resultFile, String(failures));
  } catch (error) {
    console.log(error);
  }
  await once(socket.end(), 'close');
}
