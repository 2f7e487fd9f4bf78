import { useEffect, useMemo, useState } from 'preact/hooks';
import { DARK, LIGHT, type Palette } from './drawing/palette';

/** The palette for the kind of theme in use. The editor names that in the body's class. */
export function choosePalette(): Palette {
  return document.body.matches('.vscode-light, .vscode-high-contrast-light') ? LIGHT : DARK;
}

/** That palette on the theme's own paper, kept up to date. */
export function usePalette(): Palette {
  const [palette, setPalette] = useState(choosePalette);
  useEffect(() => {
    const observer = new MutationObserver(() => setPalette(choosePalette()));
    observer.observe(document.body, { attributeFilter: ['class'] });
    return () => observer.disconnect();
  }, []);
  return useMemo(
    () => ({ ...palette, paper: 'var(--surface)', text: 'var(--text)', muted: 'var(--muted)' }),
    [palette],
  );
}
