import type { EventEmitter } from 'node:events';
import type * as vscode from 'vscode';

/** Listens to one of the core's events until the result is disposed of. */
export function listen<Events extends Record<keyof Events, unknown[]>, Name extends keyof Events>(
  emitter: EventEmitter<Events>,
  name: Name & string,
  listener: (...input: Events[Name]) => unknown,
): vscode.Disposable {
  const untyped = emitter as EventEmitter;
  const handler = listener as (...input: unknown[]) => void;
  untyped.on(name, handler);
  return { dispose: () => untyped.off(name, handler) };
}
