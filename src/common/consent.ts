import { hash } from 'node:crypto';

/** Asks whether the user agrees to exactly this text. */
export type Consent = (shown: string) => Promise<boolean>;

interface Store {
  get(key: string): unknown;
  update(key: string, value: true): PromiseLike<void>;
}

/** Asks once about each text. A yes is stored by its hash, and a no lasts as long as this function. */
export function withRememberedAnswers(ask: Consent, store: Store): Consent {
  const answers = new Map<string, Promise<boolean>>();
  const decide = async (shown: string): Promise<boolean> => {
    const key = `consent.v1.${hash('sha256', shown)}`;
    if (store.get(key) === true) return true;
    const allowed = await ask(shown);
    if (allowed) await store.update(key, true);
    return allowed;
  };
  return (shown) => {
    const answer = answers.get(shown) ?? decide(shown);
    answers.set(shown, answer);
    return answer;
  };
}
