import type { Provider } from '../../kernel/provider';
import { withLessons, type Connection } from '../../providers/connection';
import type { Log } from '../log/log';

/** What is learned of a model changes later requests, so it is logged and shown. */
export function withLearningLogged(connection: Connection, log: Log, thread?: string): Provider {
  return withLessons(connection, (lesson, text) => {
    log.append({ type: 'learned', profile: connection.profile.name, ...lesson, thread });
    log.append({ type: 'notice', text, thread });
    noteOnce(log, connection.advice);
  });
}

export function noteOnce(log: Log, text: string | undefined): void {
  if (!text || log.entries.some((entry) => entry.type === 'notice' && entry.text === text)) return;
  log.append({ type: 'notice', text });
}
