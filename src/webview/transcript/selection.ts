/** A place in the transcript that outlasts its text node: a count of characters into a block. */
interface Place {
  block: Element;
  offset: number;
}

/** Rewriting a text node collapses a selection inside it, so this puts the selection back. */
export function keepingSelection(draw: () => void): void {
  const selection = getSelection();
  if (selection?.type !== 'Range') return draw();
  const ends = () =>
    [
      selection.anchorNode,
      selection.anchorOffset,
      selection.focusNode,
      selection.focusOffset,
    ] as const;
  const before = ends();
  const anchor = toTextOffset(before[0], before[1]);
  const focus = toTextOffset(before[2], before[3]);
  draw();
  if (!anchor?.block.isConnected || !focus?.block.isConnected) return;
  if (ends().some((end, i) => end !== before[i])) {
    selection.setBaseAndExtent(...toDomPoint(anchor), ...toDomPoint(focus));
  }
}

function toTextOffset(node: Node | null, offset: number): Place | undefined {
  const element = node instanceof Element ? node : node?.parentElement;
  const block = element?.closest('pre, .prose, .row');
  if (!node || !block) return undefined;
  const range = new Range();
  range.setStart(block, 0);
  range.setEnd(node, offset);
  return { block, offset: range.toString().length };
}

function toDomPoint({ block, offset }: Place): [Node, number] {
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = walker.currentNode as Text;
    if (offset <= text.length) return [text, offset];
    offset -= text.length;
  }
  return [block, block.childNodes.length];
}
