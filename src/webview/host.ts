import { useLayoutEffect, useRef } from 'preact/hooks';
import type { FromPanel, Revision, ToPanel } from '../protocol';

const FORMAT = 1;

/** What outlasts the page, which ends whenever the panel is hidden, and the window too. */
interface SavedState {
  /** Missing counts as 1. */
  format?: number;

  reason?: { question: string; text: string };
  /** The input's text, until the host has stored it. */
  unsaved?: string;
  /** Of that text, and of the stored draft that it began from. */
  revision?: Revision;
  base?: Revision;
}

const vscode = acquireVsCodeApi<SavedState>();

export function readSavedState(): SavedState {
  return vscode.getState() ?? {};
}

export function saveState(change: SavedState): void {
  // Field by field, since the stored state may be a bare page id, which would spread into letters.
  const { reason, unsaved, revision, base } = readSavedState();
  vscode.setState({ format: FORMAT, reason, unsaved, revision, base, ...change });
}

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
