import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Archive } from '../../src/changes/journal/archive';
import { hashBytes } from '../../src/changes/journal/version';

describe("The journal's file", function () {
  this.timeout(60_000);
  let folder: string, path: string;
  beforeEach(() => {
    folder = fs.mkdtempSync(join(tmpdir(), 'loupe-archive-'));
    path = join(folder, 'journal');
  });
  afterEach(() => fs.rmSync(folder, { recursive: true }));

  const toBlobs = (...all: Buffer[]) => new Map(all.map((bytes) => [hashBytes(bytes), bytes]));
  const text = (seed: string, times = 1) => Buffer.from(`${seed} line\n`.repeat(times));
  /** The entry of a frame that is this long. */
  const entryOf = (bytes: number) => 'x'.repeat(bytes - 8 - '{"entries":[""]}'.length);

  async function write(last: 'entries' | 'blobs') {
    const archive = new Archive<string>(path);
    await archive.append(toBlobs(text('a')), [entryOf(256)]);
    await archive.append(toBlobs(text('b', 50), Buffer.of()), [entryOf(64 + 8)]);
    await archive.append(toBlobs(randomBytes(300)), ['中}', entryOf(30)]);
    await archive.append(toBlobs(text('c')), last === 'entries' ? [entryOf(128)] : []);
    return fs.readFileSync(path);
  }

  function listFrames(bytes: Buffer) {
    const frames: { start: number; end: number }[] = [];
    for (let start = 0; start < bytes.length; start = frames.at(-1)!.end) {
      const end = start + 8 + bytes.readUInt32BE(start) + bytes.readUInt32BE(start + 4);
      frames.push({ start, end });
    }
    return frames;
  }

  for (const last of ['entries', 'blobs'] as const) {
    it(`is named as damaged for any wrong bit in a length, with ${last} last`, async () => {
      const whole = await write(last);
      for (const { start } of listFrames(whole)) {
        for (let bit = 0; bit < 64; bit++) {
          const bytes = Buffer.from(whole);
          bytes[start + (bit >> 3)]! ^= 1 << (bit & 7);
          fs.writeFileSync(path, bytes);
          await assert.rejects(new Archive(path).catchUp(), /is damaged/, `${start}, bit ${bit}`);
          assert.deepEqual(fs.readFileSync(path), bytes);
        }
      }
    });
  }

  it('loses only the frame that is cut short or filled with zeros, at any byte', async () => {
    const whole = await write('entries');
    const frames = listFrames(whole);
    for (let cut = frames[0]!.end; cut <= whole.length; cut++) {
      for (const zeros of [0, 3, whole.length - cut, 5000]) {
        const bytes = Buffer.concat([whole.subarray(0, cut), Buffer.alloc(zeros)]);
        fs.writeFileSync(path, bytes);
        const archive = new Archive(path);
        await archive.catchUp();
        const intact = frames.findLast(({ end }) =>
          whole.subarray(0, end).equals(bytes.subarray(0, end)),
        );
        assert.equal(archive.size, intact!.end, `cut at ${cut}, ${zeros} zeros`);
      }
    }
  });

  it('stays format 2 while it is read, and becomes 3 with the first append', async () => {
    const old = fs.readFileSync(join(__dirname, '../fixtures/journal-2/journal'), 'latin1');
    fs.writeFileSync(path, old, 'latin1');
    const archive = new Archive<unknown>(path);
    const { entries } = await archive.catchUp();
    assert.equal(fs.readFileSync(path, 'latin1'), old);
    await archive.append(new Map(), ['new']);
    assert.ok(fs.readFileSync(path, 'latin1').startsWith(old.replace('"format":2', '"format":3')));
    assert.deepEqual((await new Archive(path).catchUp()).entries, [...entries, 'new']);
  });
});
