import { randomUUID } from 'node:crypto';
import type { Ask, Preview } from '../common/question';
import type { UserAnswer } from '../tools/ask-user';
import type { Question } from '../tools/details';

interface Waiting {
  id: string;
  callId: string;
  question: Question;
  previews: Preview[];
  settle: (answer: UserAnswer) => void;
}

/** The decisions that wait for the user, from every conversation of the window. */
export class Questions {
  private readonly open = new Map<string, Waiting>();

  constructor(private readonly onChange: () => void) {}

  get waiting(): Waiting[] {
    return [...this.open.values()];
  }

  readonly ask: Ask<Question> = async (question, { callId, signal, untimed }, previews = []) => {
    signal.throwIfAborted();
    const id = randomUUID();
    const answered = new Promise<UserAnswer>((settle, reject) => {
      this.open.set(id, { id, callId, question, previews, settle });
      signal.addEventListener('abort', () => reject(signal.reason as Error), { once: true });
    });
    this.onChange();
    try {
      return await untimed(answered);
    } finally {
      this.open.delete(id);
      this.onChange();
    }
  };

  /** An answer counts only for the question whose id it carries. */
  answer(id: string, answer: UserAnswer): void {
    this.open.get(id)?.settle(answer);
  }
}
