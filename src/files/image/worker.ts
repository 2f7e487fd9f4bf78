import { parentPort, workerData } from 'node:worker_threads';
import { createJimp } from '@jimp/core';
import gif from '@jimp/js-gif';
import jpeg from '@jimp/js-jpeg';
import png from '@jimp/js-png';
import { methods } from '@jimp/plugin-resize';
import type { ImageBlock } from '../../kernel/message';

const JPEG_QUALITY = 85;

export interface ImageJob {
  bytes: Uint8Array;
  mediaType: ImageBlock['mediaType'];
  /** Whether the bytes may be sent as they are, once they have proved to be an image. */
  fits: boolean;
  maxSide: number;
  maxChars: number;
}

async function fitImage(job: ImageJob): Promise<ImageBlock> {
  const toBlock = (mediaType: ImageBlock['mediaType'], bytes: Uint8Array): ImageBlock => ({
    type: 'image',
    mediaType,
    base64: Buffer.from(bytes).toString('base64'),
  });
  const Jimp = createJimp({ formats: [png, jpeg, gif], plugins: [methods] });
  const file = job.mediaType === 'image/png' ? dropTrailer(job.bytes) : Buffer.from(job.bytes);
  const image = await Jimp.fromBuffer(file, { 'image/jpeg': { maxMemoryUsageInMB: 2048 } });
  if (job.fits) return toBlock(job.mediaType, file);

  const scale = job.maxSide / Math.max(image.width, image.height);
  const shrink = (side: number) => Math.max(1, Math.round(side * scale));
  if (scale < 1) image.resize({ w: shrink(image.width), h: shrink(image.height) });
  if (job.mediaType !== 'image/jpeg') {
    const exact = toBlock('image/png', await image.getBuffer('image/png'));
    if (exact.base64.length < job.maxChars) return exact;
  }
  return toBlock('image/jpeg', await image.getBuffer('image/jpeg', { quality: JPEG_QUALITY }));
}

/** Phones put data of their own after a PNG's last chunk, which the decoder would refuse. */
function dropTrailer(png: Uint8Array): Buffer {
  const file = Buffer.from(png);
  return file.subarray(0, file.lastIndexOf('IEND') + 8);
}

void fitImage(workerData as ImageJob).then(
  (image) => parentPort?.postMessage(image),
  () => parentPort?.postMessage(undefined),
);
