import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { imageSize } from 'image-size';
import pLimit from 'p-limit';
import type { ImageBlock } from '../../kernel/message';
import type { ImageJob } from './worker';

/** As for a pasted image. Providers scale a larger one down themselves, or refuse it. */
const MAX_SIDE = 1568;
/** Providers measure the base64 text. */
const MAX_CHARS = 5_000_000;
/** WebP cannot be scaled here. Up to this size, providers take it however many a request holds. */
const MAX_WEBP_SIDE = 2000;
const MAX_PIXELS = 50_000_000;
export const MAX_IMAGE_BYTES = 32 * 1024 * 1024;

const MEDIA_TYPES: Record<string, ImageBlock['mediaType']> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
};

/** A decoded photograph takes hundreds of megabytes. */
const oneAtATime = pLimit(1);

interface Measures {
  mediaType: ImageBlock['mediaType'];
  width: number;
  height: number;
  /** As in EXIF, where 1 is upright. */
  orientation?: number;
}

/** Undefined for anything but a PNG, JPEG, GIF or WebP image. It goes by content. */
export function measureImage(bytes: Uint8Array): Measures | undefined {
  try {
    const { type = '', ...size } = imageSize(bytes);
    const mediaType = MEDIA_TYPES[type];
    return mediaType && { mediaType, ...size };
  } catch {
    return undefined;
  }
}

/**
 * The image as a model takes it, scaled down if need be. `name` is for errors. A provider would
 * refuse every later request over one damaged image, so even a small one is decoded first.
 */
export async function prepareImage(
  bytes: Uint8Array,
  name: string,
  signal?: AbortSignal,
): Promise<ImageBlock> {
  const image = measureImage(bytes);
  if (!image) throw new Error(`${name} is not a PNG, JPEG, GIF or WebP image.`);
  const { mediaType, width, height, orientation = 1 } = image;
  const tooLarge = (cure: string) =>
    new Error(`${name} is too large (${width}×${height} pixels, ${bytes.length} bytes). ${cure}`);
  const damaged = () => new Error(`${name} is a damaged image, which cannot be decoded.`);
  const isWithin = (side: number) =>
    Math.max(width, height) <= side && (bytes.length * 4) / 3 < MAX_CHARS;

  if (mediaType === 'image/webp') {
    if (!isWithin(MAX_WEBP_SIDE)) throw tooLarge('WebP cannot be scaled. Convert it to PNG.');
    const file = Buffer.from(bytes);
    const statedLength = file.readUInt32LE(4) + 8;
    if (file.length < statedLength) throw damaged();
    return { type: 'image', mediaType, base64: file.toString('base64') };
  }
  if (width * height > MAX_PIXELS || bytes.length > MAX_IMAGE_BYTES) {
    throw tooLarge(`Scale it to ${MAX_SIDE} pixels a side.`);
  }
  // Some providers refuse a GIF that moves, and some ignore which way up a photograph is.
  const fits = isWithin(MAX_SIDE) && mediaType !== 'image/gif' && orientation === 1;
  const job = { bytes, mediaType, fits, maxSide: MAX_SIDE, maxChars: MAX_CHARS };
  const block = await oneAtATime(runWorker, job, signal);
  if (!block) throw damaged();
  return block;
}

/** Decoding takes seconds, which the extension host cannot spare. */
async function runWorker(job: ImageJob, signal?: AbortSignal): Promise<ImageBlock | undefined> {
  signal?.throwIfAborted();
  const worker = new Worker(join(__dirname, 'image-worker.js'), { workerData: job, execArgv: [] });
  try {
    const [block] = (await once(worker, 'message', { signal })) as [ImageBlock | undefined];
    return block;
  } finally {
    await worker.terminate();
  }
}
