import type { Progress } from './summary';

const INTERVAL_MS = 500;

/** Passes on how far a task is, now and then. Nothing is told of one that is over in a moment. */
export class ProgressReporter {
  private lastAt = performance.now();
  private hasTold = false;

  constructor(
    private readonly task: Progress['task'],
    private readonly tell: (progress: Progress | undefined) => void,
  ) {}

  report(done: number, total: number): void {
    if (performance.now() - this.lastAt < INTERVAL_MS) return;
    this.lastAt = performance.now();
    this.hasTold = true;
    this.tell({ task: this.task, done, total });
  }

  end(): void {
    if (this.hasTold) this.tell(undefined);
  }
}
