import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { open, rm, writeFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { deflateRaw, inflateRaw, inflateRawSync } from 'node:zlib';
import * as l10n from '@vscode/l10n';
import { attempt } from '../../common/attempt';
import { tryParse } from '../../common/json';
import { createPacer } from '../../common/pace';
import { renameWhenFree, replaceFile } from '../../common/replace-file';
import { refuseNewer } from '../../common/stored-format';
import { hashBytes, type Hash } from './version';

const FORMAT = 3;
/** Two lengths: of the head, and of the data. */
const PREFIX_BYTES = 8;
/** Below the longest string. It matters only where a length is wrong. */
const MAX_HEAD_BYTES = 500 * 2 ** 20;
const HEAD_STARTS = ['{"blobs":', '{"entries":'];
/** Small files are deflated together, which costs less and saves more than one by one. */
const BLOCK_BYTES = 256 * 1024;
/** The copies of neighbouring files lie in as many blocks as there were commands that wrote them. */
const CACHED_BYTES = 32 * BLOCK_BYTES;
const PAGE_BYTES = 4096;

export type Blobs = ReadonlyMap<Hash, Uint8Array>;

/** The JSON at the start of a frame. The first frame has only `format` and `id`. */
interface Head<Entry> {
  format?: number;
  /** New each time the file is rewritten. */
  id?: string;
  /** What the frame's data holds, in order, with each size. */
  blobs?: [Hash, number][];
  entries?: Entry[];
}

interface Block {
  start: number;
  length: number;
}

interface OpenFile {
  fd: number;
  size: number;
  /** The size without the zeros that a crash may leave at the end. */
  written: number;
}

/**
 * One append-only file that holds entries and deduplicated contents. A frame counts whole or not at
 * all, so a crash loses at most the last append. The caller holds the lock.
 */
export class Archive<Entry> {
  /** Where the last whole frame ends. */
  size = 0;
  /** New each time the file is rewritten. */
  id?: string;
  private format?: number;
  private readonly blobs = new Map<Hash, { block: Block; offset: number; size: number }>();
  private readonly inflated = new Map<Block, Buffer>();

  constructor(readonly path: string) {}

  /** Reads what was appended since the last call, or all of a file that was replaced. */
  async catchUp(): Promise<{ entries: Entry[]; isFromStart: boolean }> {
    if (!fs.existsSync(this.path)) {
      this.reset(undefined);
      return { entries: [], isFromStart: true };
    }
    const fd = fs.openSync(this.path, 'r');
    try {
      const file = measureFile(fd);
      const first = this.readFrame(file, 0)?.head;
      refuseNewer(this.path, first?.format, FORMAT);
      if (!first?.id) throw this.describeDamage();
      this.format = first.format;
      const isFromStart = first.id !== this.id;
      if (isFromStart) this.reset(first.id);
      const entries: Entry[][] = [];
      const pace = createPacer();
      for (let frame; (frame = this.readFrame(file, this.size)); await pace()) {
        this.index(frame.head, frame.block);
        entries.push(frame.head.entries ?? []);
      }
      return { entries: entries.flat(), isFromStart };
    } catch (error) {
      this.reset(undefined);
      throw error;
    } finally {
      fs.closeSync(fd);
    }
  }

  has(hash: Hash): boolean {
    return this.blobs.has(hash);
  }

  getSize(hash: Hash): number {
    return this.blobs.get(hash)?.size ?? 0;
  }

  async load(hash: Hash): Promise<Uint8Array> {
    const found = this.blobs.get(hash);
    const block = found && (await this.inflate(found.block).catch(() => undefined));
    const bytes = found && block?.subarray(found.offset, found.offset + found.size);
    if (bytes && hashBytes(bytes) === hash) return bytes;
    throw new Error(l10n.t('A stored copy in {0} is missing or damaged.', this.path));
  }

  /** On disk when it resolves. The blobs go first, so no entry names one that is not there. */
  async append(blobs: Blobs, entries: Entry[] = []): Promise<void> {
    if (!this.id) await this.create();
    const unknown = [...blobs].filter(([hash]) => !this.has(hash));
    const frames = await Promise.all(groupIntoBlocks(unknown).map(packBlock<Entry>));
    if (entries.length > 0) frames.push({ head: { entries }, data: Buffer.of() });
    if (frames.length === 0) return;
    if (this.format !== FORMAT) await this.markFormat();
    const encoded = frames.map(({ head, data }) => encodeFrame(head, data));
    const file = await open(this.path, 'a');
    try {
      // Drops the part of a frame that a crash or a full disk left.
      if (fs.fstatSync(file.fd).size > this.size) fs.truncateSync(this.path, this.size);
      await file.writeFile(Buffer.concat(encoded));
      await file.datasync();
    } finally {
      await file.close();
    }
    frames.forEach(({ head, data: { length } }, at) =>
      this.index(head, { start: this.size + encoded[at]!.length - length, length }),
    );
  }

  /** Replaces the file by one with only these blobs and entries. Catch up afterwards. */
  async rewrite(needed: ReadonlySet<Hash>, entries: Entry[]): Promise<void> {
    const draft = new Archive<Entry>(`${this.path}.new`);
    try {
      const batch = new Map<Hash, Uint8Array>();
      let bytes = 0;
      for (const [hash, { size }] of this.blobs) {
        // A damaged copy is of no use, and must not keep the file from ever shrinking.
        const content = needed.has(hash) && (await this.load(hash).catch(() => undefined));
        if (!content) continue;
        batch.set(hash, content);
        if ((bytes += size) < 16 * BLOCK_BYTES) continue;
        await draft.append(batch);
        batch.clear();
        bytes = 0;
      }
      await draft.append(batch, entries);
      await renameWhenFree(draft.path, this.path);
    } finally {
      await rm(draft.path, { force: true });
    }
  }

  private async create() {
    const id = randomUUID();
    const first = encodeFrame({ format: FORMAT, id }, Buffer.of());
    await replaceFile(this.path, first, { mode: 0o600 });
    this.reset(id);
    this.size = first.length;
    this.format = FORMAT;
  }

  private reset(id: string | undefined) {
    [this.id, this.size] = [id, 0];
    this.blobs.clear();
    this.inflated.clear();
  }

  private index({ blobs = [] }: Head<Entry>, block: Block) {
    let offset = 0;
    for (const [hash, size] of blobs) {
      this.blobs.set(hash, { block, offset, size });
      offset += size;
    }
    this.size = block.start + block.length;
  }

  /** Undefined at the end, and for a last frame that was cut short. Throws for any other. */
  private readFrame(file: OpenFile, at: number) {
    const start = at + PREFIX_BYTES;
    if (start >= file.written) return undefined;
    const prefix = readRange(file.fd, { start: at, length: PREFIX_BYTES });
    const block = { start: start + prefix.readUInt32BE(0), length: prefix.readUInt32BE(4) };
    const length = Math.min(block.start, file.written) - start;
    const json = readRange(file.fd, { start, length: Math.min(length, MAX_HEAD_BYTES) }).toString();
    const head = json.endsWith('}') ? (tryParse(json) as Head<Entry> | undefined) : undefined;
    const isHeadCut = block.start > file.written;
    if (isHeadCut && !head && isStartOfHead(json)) return undefined;
    if (isHeadCut || !head || (!head.blobs && block.length > 0)) throw this.describeDamage();
    if (!head.blobs || hasSureEnd(file, block)) return { head, block };
    const trueLength = measureData(file, block.start, head.blobs);
    if (trueLength === block.length) return { head, block };
    if (trueLength !== undefined) throw this.describeDamage();
    // Damaged data in a whole frame costs only its copies, which `load` refuses.
    return block.start + block.length > file.written ? undefined : { head, block };
  }

  /** An older release would misread what is appended from now on, so it must refuse the file. */
  private async markFormat() {
    const first = encodeFrame({ format: FORMAT, id: this.id }, Buffer.of());
    // It differs from the frame that is there in one digit, so the write cannot be torn.
    await writeFile(this.path, first, { flag: 'r+', flush: true });
    this.format = FORMAT;
  }

  private async inflate(block: Block): Promise<Buffer> {
    const known = this.inflated.get(block);
    if (known) return known;
    const file = await open(this.path);
    try {
      const bytes = await promisify(inflateRaw)(readRange(file.fd, block));
      let room = CACHED_BYTES;
      for (const [other, { length }] of [...this.inflated].reverse())
        if ((room -= Math.max(length, BLOCK_BYTES)) < 0) this.inflated.delete(other);
      this.inflated.set(block, bytes);
      return bytes;
    } finally {
      await file.close();
    }
  }

  private describeDamage(): Error {
    return new Error(
      l10n.t('The undo journal {0} is damaged. Move or delete it to go on editing.', this.path),
    );
  }
}

function readRange(file: number, { start, length }: Block): Buffer {
  const bytes = Buffer.alloc(length);
  fs.readSync(file, bytes, 0, length, start);
  return bytes;
}

function measureFile(fd: number): OpenFile {
  const { size } = fs.fstatSync(fd);
  for (let end = size; end > 0; end -= PAGE_BYTES) {
    const start = Math.max(0, end - PAGE_BYTES);
    const last = readRange(fd, { start, length: end - start }).findLastIndex((byte) => byte !== 0);
    if (last >= 0) return { fd, size, written: start + last + 1 };
  }
  return { fd, size, written: 0 };
}

/** A later frame would bring a NUL, and a list of blobs has no brace before its end. */
function isStartOfHead(text: string): boolean {
  const isOurs = HEAD_STARTS.some((start) => start.startsWith(text) || text.startsWith(start));
  return isOurs && !text.includes('\0') && !/^{"blobs":[^}]*}/.test(text);
}

/** A frame follows the data, and none would if one bit of its length were cleared. */
function hasSureEnd({ fd }: OpenFile, { start, length }: Block): boolean {
  const isFrameAt = (offset: number) => {
    const text = readRange(fd, { start: start + offset + PREFIX_BYTES, length: 16 }).toString();
    return HEAD_STARTS.some((each) => text.startsWith(each));
  };
  for (let bit = 16; bit <= length; bit *= 2)
    if (length & bit && isFrameAt(length - bit)) return false;
  return isFrameAt(length);
}

/** How long the data is by its own account. Undefined if it does not inflate whole. */
function measureData(file: OpenFile, start: number, blobs: [Hash, number][]): number | undefined {
  const total = blobs.reduce((sum, [, size]) => sum + size, 0);
  // What cannot be deflated grows a little.
  const length = Math.min(file.size - start, 2 * total + PAGE_BYTES);
  const data = readRange(file.fd, { start, length });
  // Node's types lack the result of `info`.
  const found = attempt(() => inflateRawSync(data, { info: true }) as unknown) as
    { buffer: Buffer; engine: { bytesWritten: number } } | undefined;
  if (found?.buffer.length !== total) return undefined;
  // Zeros in place of its end may inflate too, to something else.
  let at = 0;
  const isWhole = blobs.every(
    ([hash, size]) => hashBytes(found.buffer.subarray(at, (at += size))) === hash,
  );
  return isWhole ? found.engine.bytesWritten : undefined;
}

function groupIntoBlocks(blobs: [Hash, Uint8Array][]): [Hash, Uint8Array][][] {
  const blocks: [Hash, Uint8Array][][] = [];
  let bytes = Infinity;
  for (const blob of blobs) {
    if (bytes >= BLOCK_BYTES) {
      blocks.push([]);
      bytes = 0;
    }
    blocks.at(-1)!.push(blob);
    bytes += blob[1].length;
  }
  return blocks;
}

async function packBlock<Entry>(blobs: [Hash, Uint8Array][]) {
  const head: Head<Entry> = { blobs: blobs.map(([hash, bytes]) => [hash, bytes.length]) };
  const joined = Buffer.concat(blobs.map(([, bytes]) => bytes));
  const data: Buffer = await promisify(deflateRaw)(joined, { level: 1, chunkSize: BLOCK_BYTES });
  return { head, data };
}

function encodeFrame(head: Head<unknown>, data: Buffer): Buffer {
  const json = Buffer.from(JSON.stringify(head));
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(json.length, 0);
  prefix.writeUInt32BE(data.length, 4);
  return Buffer.concat([prefix, json, data]);
}
