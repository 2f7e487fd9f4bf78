import type { Provider } from '../../kernel/provider';
import { withLessons, type Connection } from '../../providers/connection';
import { hasImages, listUnanswered } from '../../providers/request';
import { refuseImages } from '../../providers/transport/explain';
import type { Log } from '../log/log';

/** What is learned of a model changes later requests, so it is logged and shown. */
export function withLearningLogged(connection: Connection, log: Log, thread?: string): Provider {
  const learning = withLessons(connection, (lesson, text) => {
    log.append({ type: 'learned', profile: connection.profile.name, ...lesson, thread });
    log.append({ type: 'notice', text, thread });
    noteOnce(log, connection.advice);
  });
  const { vision, model } = connection.profile;
  if (vision !== false) return learning;
  return {
    reply(request, options) {
      // A tool's image, or one sent before the server was asked, has met no warning yet.
      if (listUnanswered(request).some(hasImages)) noteOnce(log, refuseImages(model).message);
      return learning.reply(request, options);
    },
  };
}

export function noteOnce(log: Log, text: string | undefined): void {
  if (!text || log.entries.some((entry) => entry.type === 'notice' && entry.text === text)) return;
  log.append({ type: 'notice', text });
}
