import { useLayoutEffect, useRef } from 'preact/hooks';
import type { FromPanel, ToPanel } from '../protocol';

const vscode = acquireVsCodeApi();

export function post(message: FromPanel): void {
  vscode.postMessage(message);
}

/** Returns the function that stops listening. */
export function listen(handle: (message: ToPanel) => void): () => void {
  const listener = (event: MessageEvent<ToPanel>) => handle(event.data);
  addEventListener('message', listener);
  return () => removeEventListener('message', listener);
}

export function useHost(handle: (message: ToPanel) => void): void {
  const latest = useRef(handle);
  latest.current = handle;
  useLayoutEffect(() => listen((message) => latest.current(message)), []);
}
