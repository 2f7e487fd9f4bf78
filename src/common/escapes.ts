export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** For text or a quoted attribute, on one line. */
export function escapeHtml(text: string): string {
  return text.replace(/[&"<>\n]/g, (character) => `&#${character.charCodeAt(0)};`);
}
