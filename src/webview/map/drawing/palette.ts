/** Colours are attributes and not styles, so that an export looks the same in any program. */
export interface Palette extends Record<'paper' | 'text' | 'muted' | 'entry' | 'cycle', string> {
  /** From the boxes that use others to those that are used. An arrow has the tone of its start. */
  tones: readonly string[];
}

export const LIGHT: Palette = {
  paper: '#ffffff',
  text: '#1f2328',
  muted: '#4d565f',
  entry: '#1a7f37',
  cycle: '#b85a08',
  tones: ['#b0409f', '#8250df', '#4f63dd', '#1479cc', '#0c8a9c', '#128a68'],
};
export const DARK: Palette = {
  paper: '#0d1117',
  text: '#f0f6fc',
  muted: '#b0b8c1',
  entry: '#3fb950',
  cycle: '#e3a035',
  tones: ['#dd7fd0', '#b28af9', '#8494fb', '#54aaf5', '#35bdd2', '#3cc69f'],
};
