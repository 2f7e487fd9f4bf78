import type { CommandResult, JobEnd, JobStatus, SandboxAccess } from './details';
import { Output, type Bookmark } from './output/output';
import type { Secrets } from './output/secrets';
import { ProcessTree, type Launch } from './process-tree';
import type { SetAside } from './sandbox/protected';
import type { Steps } from './steps';

export const LAST_LINES_CHARS = 2_000;
/** A server prints its address as it starts. */
const ADDRESS_WITHIN_CHARS = 20_000;
const LOCAL_ADDRESS =
  /\bhttps?:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d+(?:\/[\w/?=&%#~+-]*(?:\.\w+)?)?(?![\w@:-]|\.\w)/;

interface JobOptions {
  id: string;
  conversation: string;
  command: string;
  sandbox?: SandboxAccess;
  steps: Steps;
  launch: Launch;
  secrets: Secrets;
  onOutput: () => void;
  /** Runs once all its processes have ended. */
  cleanUp: () => Promise<SetAside | undefined>;
}

/** A command that has started. */
export class Job {
  /** Random, so that an id from before a reload names no other command. */
  readonly id: string;
  readonly conversation: string;
  readonly command: string;
  readonly sandbox?: SandboxAccess;
  readonly startedAt = Date.now();
  readonly tree: ProcessTree;
  readonly output: Output;
  /** Its processes have ended, and what it left has been dealt with. */
  readonly finished: Promise<SetAside | undefined>;
  /** What the model has been given. */
  seen: Bookmark;
  /** What has been shown live. */
  shown: Bookmark;
  background = false;
  /** Its shell had exited when it moved to the background. */
  wasLeftOver = false;
  /** How many calls are waiting for it, and so will report its end themselves. */
  visitors = 0;
  private readonly steps: Steps;

  constructor({ steps, launch, secrets, onOutput, cleanUp, ...about }: JobOptions) {
    this.id = about.id;
    this.conversation = about.conversation;
    this.command = about.command;
    this.sandbox = about.sandbox;
    this.steps = steps;
    this.output = new Output(secrets, (message) => steps.hear(message));
    this.seen = this.shown = this.output.bookmark();
    this.tree = new ProcessTree(launch, (text) => {
      this.output.append(text);
      onOutput();
    });
    this.finished = this.tree.closed.then(cleanUp);
    // Only a call that waits for it can report a failure to clean up.
    this.finished.catch(() => undefined);
  }

  get result(): CommandResult {
    const { command, tree, steps, output } = this;
    if (tree.exitCode === undefined) return { command };
    return { command, ...steps.conclude(tree.exitCode, output.lastLines(LAST_LINES_CHARS)) };
  }

  get end(): JobEnd {
    return {
      ...this.result,
      job: this.id,
      durationMs: Date.now() - this.startedAt,
      ...(this.wasLeftOver && { wasLeftOver: true }),
      ...(this.tree.wasAbandoned && { wasAbandoned: true }),
    };
  }

  get status(): JobStatus {
    const { id, conversation, command, startedAt, sandbox } = this;
    // Nothing outside can reach a server in the sandbox.
    const found = sandbox
      ? null
      : LOCAL_ADDRESS.exec(this.output.page(0, ADDRESS_WITHIN_CHARS).text);
    const address = found?.[0].replace(/0\.0\.0\.0|\[::\]/, 'localhost');
    const output = this.output.lastLines(LAST_LINES_CHARS);
    return { id, conversation, command, startedAt, output, address };
  }
}
