import * as l10n from '@vscode/l10n';
import { useLayoutEffect } from 'preact/hooks';
import type { Attachment, Status } from '../../protocol';
import { post } from '../host';
import type { Dispatch } from '../state';
import { imageChip, LARGE_PASTE_CHARS, pasteChip, urisOf } from '../transfer';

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
      const uris = urisOf(data);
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
