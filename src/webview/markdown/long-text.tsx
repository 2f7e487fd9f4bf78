import type { VNode } from 'preact';
import { findBreak, PART_CHARS } from './parts';

/** Plain text of any length. The browser lays out only the parts that are near the screen. */
export function LongText({ text }: { text: string }): VNode {
  if (text.length <= PART_CHARS) return <>{text}</>;
  const parts: string[] = [];
  for (let at = 0; at < text.length; at += parts.at(-1)!.length) {
    const limit = at + PART_CHARS;
    parts.push(text.slice(at, limit < text.length ? findBreak(text, at, limit) : limit));
  }
  return (
    <>
      {parts.map((part) => (
        <span class="part">{part}</span>
      ))}
    </>
  );
}
