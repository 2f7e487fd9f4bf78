/** Controls, format characters, and blanks that pass for a space. Tab and newline show as such. */
export const INVISIBLE = /((?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

/** Splits text so that every odd part is the name of a character that could not be seen. */
export function revealInvisible(text: string): string[] {
  const name = (char: string) => char.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0');
  return text.split(INVISIBLE).map((part, i) => (i % 2 ? `U+${name(part)}` : part));
}
