import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { head } from '../../common/clip';
import { isRecord, tryParse } from '../../common/json';
import { prepareImage } from '../../files/image/image';
import { getErrorMessage } from '../../kernel/events';
import type { ImageBlock } from '../../kernel/message';
import type { ToolOutput } from '../../kernel/tool';

const MAX_IMAGES = 8;

type Content = CallToolResult['content'][number];

interface ResultOptions {
  maxChars: number;
  signal: AbortSignal;
  /** Takes the server's credentials out of a text. */
  redact: (text: string) => string;
}

export async function toToolOutput(
  result: CallToolResult,
  { maxChars, signal, redact }: ResultOptions,
): Promise<ToolOutput> {
  const images: ImageBlock[] = [];
  const addImage = async (base64: string): Promise<string> => {
    if (images.length === MAX_IMAGES) return `[An image is left out: the limit is ${MAX_IMAGES}.]`;
    try {
      images.push(await prepareImage(Buffer.from(base64, 'base64'), 'It', signal));
      return `[Image ${images.length}]`;
    } catch (error) {
      return `[An image is left out. ${getErrorMessage(error)}]`;
    }
  };
  const parts: string[] = [];
  for (const block of result.content) parts.push(await formatContent(block, addImage));
  if (addsData(result)) parts.push(JSON.stringify(result.structuredContent));

  const text = redact(parts.join('\n')) || 'Done.';
  const cut = `\n[Cut from ${text.length} characters. Ask for less.]`;
  return {
    text: text.length > maxChars ? head(text, maxChars - cut.length) + cut : text,
    status: result.isError ? 'error' : 'ok',
    ...(images.length > 0 && { images }),
  };
}

async function formatContent(
  block: Content,
  addImage: (base64: string) => Promise<string>,
): Promise<string> {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
      return addImage(block.data);
    case 'resource': {
      const { resource } = block;
      if ('text' in resource) return resource.text;
      const isImage = resource.mimeType?.startsWith('image/');
      return isImage ? addImage(resource.blob) : `[Binary: ${resource.uri}]`;
    }
    case 'resource_link':
      return `${block.name}: ${block.uri}`;
    case 'audio':
      return `[${block.mimeType} content, which cannot be shown]`;
  }
}

/** Many servers give the same twice: as JSON in a text, or as the one field of the structure. */
function addsData({ content, structuredContent: data }: CallToolResult): boolean {
  if (data === undefined) return false;
  const texts = content.flatMap((block) => (block.type === 'text' ? block.text : []));
  const given = [content, ...texts, ...texts.map((text) => tryParse(text))];
  const fields = isRecord(data) ? Object.values(data) : [];
  const forms = fields.length === 1 ? [data, ...fields] : [data];
  return !forms.some((form) => given.some((each) => isDeepStrictEqual(each, form)));
}
