import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Ask, Preview } from '../common/question';
import type { UserAnswer } from '../tools/ask-user';
import type { Question } from '../tools/details';

export interface Waiting {
  id: string;
  callId: string;
  question: Question;
  previews: Preview[];
  askedAt: number;
  settle: (answer: UserAnswer) => void;
}

/** The decisions for which one conversation waits. */
export class Questions extends EventEmitter<{ asked: [Waiting]; change: [] }> {
  private readonly open = new Map<string, Waiting>();

  get waiting(): Waiting[] {
    return [...this.open.values()];
  }

  readonly ask: Ask<Question> = async (question, { callId, signal, untimed }, previews = []) => {
    signal.throwIfAborted();
    const id = randomUUID();
    const answered = new Promise<UserAnswer>((settle, reject) => {
      this.open.set(id, { id, callId, question, previews, askedAt: performance.now(), settle });
      signal.addEventListener('abort', () => reject(signal.reason as Error), { once: true });
    });
    this.emit('asked', this.open.get(id)!);
    this.emit('change');
    try {
      return await untimed(answered);
    } finally {
      this.open.delete(id);
      this.emit('change');
    }
  };

  /** An answer counts only for the question whose id it carries. */
  answer(id: string, answer: UserAnswer): void {
    this.open.get(id)?.settle(answer);
  }
}
