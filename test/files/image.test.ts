import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { createJimp } from '@jimp/core';
import gif from '@jimp/js-gif';
import jpeg from '@jimp/js-jpeg';
import png from '@jimp/js-png';
import { measureImage, prepareImage } from '../../src/files/image/image';

const Jimp = createJimp({ formats: [png, jpeg, gif] });
const draw = (width: number, height: number) => new Jimp({ width, height, color: 0xff0000ff });
const WEBP = Buffer.from('UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==', 'base64');

async function prepare(bytes: Uint8Array) {
  const { base64, mediaType } = await prepareImage(bytes, 'a');
  const sent = Buffer.from(base64, 'base64');
  const image = measureImage(sent)!;
  assert.equal(image.mediaType, mediaType);
  return { sent, shape: `${mediaType} ${image.width}×${image.height}` };
}

describe('an image for the model', function () {
  this.timeout(60_000);

  it('keeps its bytes if it fits', async () => {
    for (const bytes of [await draw(4, 2).getBuffer('image/png'), WEBP]) {
      assert.deepEqual((await prepare(bytes)).sent, bytes);
    }
  });

  it('loses what a phone has put after its end', async () => {
    const bytes = await draw(4, 2).getBuffer('image/png');
    assert.deepEqual((await prepare(Buffer.concat([bytes, Buffer.from('SEFT')]))).sent, bytes);
  });

  it('is turned as the camera noted', async () => {
    const bytes = await draw(16, 8).getBuffer('image/jpeg');
    const exif = 'ffe100224578696600004d4d002a00000008000101120003000000010006000000000000';
    const photo = Buffer.concat([
      bytes.subarray(0, 2),
      Buffer.from(exif, 'hex'),
      bytes.subarray(2),
    ]);
    assert.equal((await prepare(photo)).shape, 'image/jpeg 8×16');
  });

  it('is scaled to 1,568 pixels, and a GIF becomes a PNG', async () => {
    const wide = await prepare(await draw(3136, 20).getBuffer('image/png'));
    assert.equal(wide.shape, 'image/png 1568×10');
    assert.equal((await Jimp.fromBuffer(wide.sent)).getPixelColor(700, 5), 0xff0000ff);
    const tall = await draw(1, 4000).getBuffer('image/jpeg');
    assert.equal((await prepare(tall)).shape, 'image/jpeg 1×1568');
    assert.equal((await prepare(await draw(4, 2).getBuffer('image/gif'))).shape, 'image/png 4×2');
  });

  it('becomes a JPEG if it is too heavy as a PNG', async () => {
    const noise = Jimp.fromBitmap({ width: 1000, height: 1000, data: randomBytes(4e6) });
    assert.equal((await prepare(await noise.getBuffer('image/png'))).shape, 'image/jpeg 1000×1000');
  });

  it('is refused, with the cause, if it is no image, damaged or enormous', async () => {
    const bytes = await draw(40, 40).getBuffer('image/png');
    await assert.rejects(prepare(Buffer.from('GIFs are fun')), /a is not a PNG, JPEG, GIF or WebP/);
    await assert.rejects(prepare(bytes.subarray(0, 50)), /damaged/);
    await assert.rejects(prepare(WEBP.subarray(0, -2)), /damaged/);
    bytes.writeUInt32BE(2_000_000, 16);
    await assert.rejects(prepare(bytes), /too large \(2000000×40 pixels/);
  });

  it('is given up on Stop', async () => {
    const bytes = await draw(4, 2).getBuffer('image/png');
    await assert.rejects(prepareImage(bytes, 'a', AbortSignal.timeout(1)), /abort/i);
  });
});
