import { useEffect, useState } from 'preact/hooks';
import type { DiagramSymbol, FromDiagram, SymbolQuery, ToDiagram } from '../../protocol/diagram';

/** What the user is looking at. It outlasts the page, which ends whenever its tab is hidden. */
export interface Viewpoint {
  /** The ids of the boxes that were opened, outermost first. */
  trail: string[];
  selected?: string;
  allFiles?: boolean;
  allArrows?: boolean;
  asList?: boolean;
}

const vscode = acquireVsCodeApi<Viewpoint>();
let lastQuery = Date.now();

export function post(message: FromDiagram): void {
  vscode.postMessage(message);
}

/** Returns the function that stops listening. */
export function listen(handle: (message: ToDiagram) => void): () => void {
  const listener = (event: MessageEvent<ToDiagram>) => handle(event.data);
  addEventListener('message', listener);
  return () => removeEventListener('message', listener);
}

export function useViewpoint(): [Viewpoint, (change: Partial<Viewpoint>) => void] {
  const [viewpoint, set] = useState(() => vscode.getState() ?? { trail: [] });
  return [viewpoint, (change) => set((old) => vscode.setState({ ...old, ...change }))];
}

/** Empty until the host has answered this very query. It is asked again when `version` changes. */
export function useSymbols(query: SymbolQuery | undefined, version: unknown): DiagramSymbol[] {
  const key = JSON.stringify(query);
  const [answer, setAnswer] = useState<{ key: string; symbols: DiagramSymbol[] }>();
  useEffect(() => {
    if (!query) return undefined;
    const id = ++lastQuery;
    post({ type: 'findSymbols', id, query });
    return listen((message) => {
      if (message.type === 'symbols' && message.id === id)
        setAnswer({ key, symbols: message.symbols });
    });
  }, [key, version]);
  return query && answer?.key === key ? answer.symbols : [];
}
