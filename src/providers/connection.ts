import * as l10n from '@vscode/l10n';
import { Overflow, type Provider, type Request } from '../kernel/provider';
import type { Facts, Profile } from './profile';
import { listUnanswered, withoutThinking } from './request';
import { Correctable, ProviderError, type Lesson } from './transport/errors';
import { adviseOnWindow, withTruncationNoticed } from './truncation';

/** For a model of unknown size. If that is too much, the server's overflow error compacts. */
export const ASSUMED_WINDOW = 128_000;

/** A model as a run uses it. All but `learn` follows from the profile, and changes with it. */
export interface Connection {
  readonly profile: Profile;
  readonly provider: Provider;
  readonly contextWindow: number;
  /** What the user should change on the server. */
  readonly advice?: string;
  learn(lesson: Lesson): void;
}

/** `remember` passes what is learned on to later connections. */
export function createConnection(
  { headers, ...completed }: Profile,
  open: (profile: Profile) => Provider,
  remember?: (facts: Facts) => void,
): Connection {
  const derive = (profile: Profile) => ({
    profile,
    provider: withTruncationNoticed(open(profile), profile),
    contextWindow: profile.contextWindow ?? ASSUMED_WINDOW,
    advice: adviseOnWindow(profile),
  });
  const connection: Connection = {
    ...derive(completed),
    learn({ facts, onlyThisRun }) {
      Object.assign(connection, derive({ ...connection.profile, ...facts }));
      if (!onlyThisRun) remember?.(facts);
    },
  };
  return connection;
}

/** Learns from a refusal, tells `record`, and sends the request again as it then should be. */
export function withLessons(
  connection: Connection,
  record: (lesson: Lesson, text: string) => void,
): Provider {
  const reply: Provider['reply'] = async (request, options) => {
    const { profile, provider } = connection;
    try {
      return await provider.reply(request, options);
    } catch (error) {
      if (!(error instanceof Correctable)) throw error;
      const { lesson, message } = error;
      const corrected = lesson.dropsThinking ? dropThinking(request) : request;
      if (corrected === request && knows(profile, lesson.facts)) throw error;
      connection.learn(lesson);
      record(lesson, message);
      if (lesson.facts.contextWindow) throw new Overflow(message, { cause: error });
      // The user has just asked about an image, so it is not dropped without asking.
      if (lesson.facts.vision === false && !lesson.onlyThisRun && isAboutImage(request)) {
        const text = l10n.t(
          '{0} cannot see images. Retry to go on without them, or select another model.',
          profile.model,
        );
        throw new ProviderError(text, { fix: 'selectModel' });
      }
      return reply(corrected, options);
    }
  };
  return { reply };
}

function knows(profile: Profile, facts: Facts): boolean {
  return JSON.stringify(profile) === JSON.stringify({ ...profile, ...facts });
}

function dropThinking(request: Request): Request {
  const messages = request.messages.map(withoutThinking);
  const isSame = messages.every((message, index) => message === request.messages[index]);
  return isSame ? request : { ...request, messages };
}

function isAboutImage(request: Request): boolean {
  return listUnanswered(request).some(({ blocks }) => blocks.some(({ type }) => type === 'image'));
}
