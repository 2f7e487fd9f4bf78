import * as l10n from '@vscode/l10n';
import { useLayoutEffect } from 'preact/hooks';
import type { Attachment, Status } from '../../protocol';
import { post } from '../host';
import type { Dispatch } from '../state';

const LARGE_PASTE_CHARS = 5_000;
const MAX_PASTE_CHARS = 1_000_000;
const MAX_IMAGE_PIXELS = 1568;
/** Providers measure the base64 text. */
const MAX_IMAGE_CHARS = 5_000_000;

/** Turns what is pasted into the input, or dropped anywhere on the panel, into chips. Returns `onPaste`. */
export function useTransfers(
  model: Status['model'],
  dispatch: Dispatch,
): (event: ClipboardEvent) => void {
  const attach = async (make: () => Attachment | Promise<Attachment>) => {
    try {
      dispatch({ type: 'attach', attachments: [await make()] });
    } catch (error) {
      dispatch({ type: 'refuse', error: (error as Error).message });
    }
  };
  const refuseImages = () => {
    if (model?.vision !== false) return false;
    const error = l10n.t('{0} cannot see images. Choose a model that can.', model.id);
    dispatch({ type: 'refuse', error });
    return true;
  };
  const attachFiles = (files: FileList) => {
    for (const file of files) {
      if (!file.type.startsWith('image/')) {
        const error = l10n.t(
          '{0} is not an image. Mention it with @, or drag it from the Explorer.',
          file.name,
        );
        dispatch({ type: 'refuse', error });
      } else if (!refuseImages()) void attach(() => imageChip(file));
    }
  };

  useLayoutEffect(() => {
    document.body.ondragover = (event) => event.preventDefault();
    document.body.ondrop = (event) => {
      const data = event.dataTransfer!;
      const uris = readDroppedUris(data);
      if (uris.length + data.files.length === 0) return;
      event.preventDefault();
      if (uris.length > 0) post({ type: 'drop', uris });
      else attachFiles(data.files);
    };
  });

  return (event) => {
    const data = event.clipboardData!;
    const text = data.getData('text/plain');
    // Office programs put a picture of the copied text beside the text itself.
    const isText = data.files.length === 0 || (text !== '' && data.types.includes('text/html'));
    if (isText && text.length < LARGE_PASTE_CHARS) return;
    event.preventDefault();
    if (isText) void attach(() => pasteChip(text));
    else attachFiles(data.files);
  };
}

/** The files and folders in a drag from the Explorer, from an editor tab or from elsewhere. */
function readDroppedUris(data: Pick<DataTransfer, 'getData'>): string[] {
  // VS Code puts only the first of several files in the standard list.
  const list = data.getData('application/vnd.code.uri-list') || data.getData('text/uri-list');
  if (list) return list.split(/\r?\n/).filter((line) => line && !/^(?:#|https?:|data:)/.test(line));
  return JSON.parse(data.getData('resourceurls') || '[]') as string[];
}

function pasteChip(text: string): Attachment {
  if (text.length > MAX_PASTE_CHARS) {
    throw new Error(l10n.t('That is too much to paste. Save it to a file and mention it with @.'));
  }
  const lines = text.trimEnd().split('\n').length;
  const label = lines > 1 ? l10n.t('Pasted text, {0} lines', lines) : l10n.t('Pasted text');
  return { id: crypto.randomUUID(), kind: 'paste', label, text };
}

async function imageChip(file: File): Promise<Attachment> {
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
