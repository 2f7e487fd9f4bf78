import * as l10n from '@vscode/l10n';
import type { Attachment } from '../protocol';

export const LARGE_PASTE_CHARS = 5_000;
const MAX_PASTE_CHARS = 1_000_000;
const MAX_IMAGE_PIXELS = 1568;
/** Providers measure the base64 text. */
const MAX_IMAGE_CHARS = 5_000_000;

/** The files and folders in a drag from the Explorer, from an editor tab or from elsewhere. */
export function urisOf(data: Pick<DataTransfer, 'getData'>): string[] {
  // VS Code puts only the first of several files in the standard list.
  const list = data.getData('application/vnd.code.uri-list') || data.getData('text/uri-list');
  if (list) return list.split(/\r?\n/).filter((line) => line && !/^(?:#|https?:|data:)/.test(line));
  return JSON.parse(data.getData('resourceurls') || '[]') as string[];
}

export function pasteChip(text: string): Attachment {
  if (text.length > MAX_PASTE_CHARS) {
    throw new Error(l10n.t('That is too much to paste. Save it to a file and mention it with @.'));
  }
  const lines = text.trimEnd().split('\n').length;
  const label = lines > 1 ? l10n.t('Pasted text, {0} lines', lines) : l10n.t('Pasted text');
  return { id: crypto.randomUUID(), kind: 'paste', label, text };
}

export async function imageChip(file: File): Promise<Attachment> {
  const image = await createImageBitmap(file).catch(() => {
    throw new Error(l10n.t('{0} is not a PNG, JPEG, GIF or WebP image.', file.name));
  });
  const scale = Math.min(1, MAX_IMAGE_PIXELS / Math.max(image.width, image.height));
  const canvas = document.createElement('canvas');
  canvas.width = Math.max(1, Math.round(image.width * scale));
  canvas.height = Math.max(1, Math.round(image.height * scale));
  const context = canvas.getContext('2d')!;
  context.imageSmoothingQuality = 'high';
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  image.close();

  const encode = (mediaType: 'image/png' | 'image/jpeg') => ({
    mediaType,
    base64: canvas.toDataURL(mediaType, 0.85).split(',')[1]!,
  });
  const exact = encode(file.type === 'image/jpeg' ? file.type : 'image/png');
  const fitted = exact.base64.length < MAX_IMAGE_CHARS ? exact : encode('image/jpeg');
  return { id: crypto.randomUUID(), kind: 'image', label: file.name, ...fitted };
}
