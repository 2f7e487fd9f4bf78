/** A handler that returns `false` leaves the key to the browser. */
export type Keys = Record<string, (() => unknown) | undefined>;

/** The key code of a press that an input method took; Safari sends it after composition ends. */
const IME_KEY_CODE = 229;

/** The one key handler of every field. Chords read `Mod+Shift+Enter`, where Mod is Ctrl or Cmd. */
export function onKeys(keys: Keys): (event: KeyboardEvent) => void {
  return (event) => {
    if (event.isComposing || event.keyCode === IME_KEY_CODE) return;
    const chord = [
      (event.ctrlKey || event.metaKey) && 'Mod',
      event.altKey && 'Alt',
      event.shiftKey && 'Shift',
      event.key,
    ];
    const handle = keys[chord.filter(Boolean).join('+')];
    if (!handle || handle() === false) return;
    event.preventDefault();
    event.stopPropagation();
  };
}
