import { useLayoutEffect, useRef } from 'preact/hooks';
import type { FromPanel, ToPanel } from '../protocol';

const FORMAT = 1;

/** What outlasts the page, which ends whenever the panel is hidden, and the window too. */
interface Kept {
  /** Missing counts as 1. */
  format?: number;
  page?: string;
  reason?: { question: string; text: string };
  /** The input's text, until the host has stored it. */
  unsaved?: string;
}

const vscode = acquireVsCodeApi<Kept>();

export function kept(): Kept {
  return vscode.getState() ?? {};
}

export function keep(change: Kept): void {
  // Field by field, since the stored state may be a bare page id, which would spread into letters.
  const { page, reason, unsaved } = kept();
  vscode.setState({ format: FORMAT, page, reason, unsaved, ...change });
}

export function post(message: FromPanel): void {
  vscode.postMessage(message);
}

/** The editor loads the same page again after it was hidden, when its messages are out of date. */
export function firstMessages({ dataset }: HTMLElement): ToPanel[] {
  if (!dataset.first || kept().page === dataset.page) return [];
  keep({ page: dataset.page });
  return JSON.parse(dataset.first) as ToPanel[];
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
