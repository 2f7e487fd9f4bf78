/** Whether a desktop window can open here and is wanted. */
export function wantsDesktop(): boolean {
  const { LOUPE_EDITOR, DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (LOUPE_EDITOR && !['desktop', 'code-server'].includes(LOUPE_EDITOR)) {
    throw new Error(`LOUPE_EDITOR is "${LOUPE_EDITOR}". Set it to "desktop" or "code-server".`);
  }
  if (LOUPE_EDITOR) return LOUPE_EDITOR === 'desktop';
  return process.platform !== 'linux' || Boolean(DISPLAY || WAYLAND_DISPLAY);
}
