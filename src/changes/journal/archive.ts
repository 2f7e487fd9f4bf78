import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { promisify } from 'node:util';
import { deflateRaw, inflateRaw } from 'node:zlib';
import * as l10n from '@vscode/l10n';
import { tryParse } from '../../common/json';
import { createPacer } from '../../common/pace';
import { renameWhenFree, replaceFile } from '../../common/replace-file';
import { refuseNewer } from '../../common/stored-format';
import { hashBytes, type Hash } from './version';

const FORMAT = 2;
/** Two lengths: of the head, and of the data. */
const PREFIX_BYTES = 8;
/** Small files are deflated together, which costs less and saves more than one by one. */
const BLOCK_BYTES = 256 * 1024;
const CACHED_BLOCKS = 4;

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

/**
 * One append-only file that holds entries and deduplicated contents. A frame counts whole or not at
 * all, so a crash loses at most the last append. The caller holds the lock.
 */
export class Archive<Entry> {
  /** Where the last whole frame ends. */
  size = 0;
  /** New each time the file is rewritten. */
  id?: string;
  private readonly blobs = new Map<Hash, { block: Block; offset: number; size: number }>();
  private readonly inflated = new Map<Block, Buffer>();

  constructor(readonly path: string) {}

  /** Reads what was appended since the last call, or all of a file that was replaced. */
  async catchUp(): Promise<{ entries: Entry[]; isFromStart: boolean }> {
    if (!fs.existsSync(this.path)) {
      this.reset(undefined);
      return { entries: [], isFromStart: true };
    }
    const file = fs.openSync(this.path, 'r');
    try {
      const { size } = fs.fstatSync(file);
      const first = this.readFrame(file, 0, size)?.head;
      refuseNewer(this.path, first?.format, FORMAT);
      if (!first?.id) throw this.describeDamage();
      const isFromStart = first.id !== this.id;
      if (isFromStart) this.reset(first.id);
      const entries: Entry[][] = [];
      const pace = createPacer();
      for (let frame; (frame = this.readFrame(file, this.size, size)); await pace()) {
        this.index(frame.head, frame.block);
        entries.push(frame.head.entries ?? []);
      }
      return { entries: entries.flat(), isFromStart };
    } catch (error) {
      this.reset(undefined);
      throw error;
    } finally {
      fs.closeSync(file);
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

  /** Undefined at the end, and for a last frame that was cut short. */
  private readFrame(file: number, at: number, fileSize: number) {
    if (at + PREFIX_BYTES > fileSize) return undefined;
    const prefix = readRange(file, { start: at, length: PREFIX_BYTES });
    const json = { start: at + PREFIX_BYTES, length: prefix.readUInt32BE(0) };
    const block = { start: json.start + json.length, length: prefix.readUInt32BE(4) };
    const end = block.start + block.length;
    if (json.length === 0 || end > fileSize) return undefined;
    const head = tryParse(readRange(file, json).toString()) as Head<Entry> | undefined;
    if (!head && end < fileSize) throw this.describeDamage();
    return head && { head, block };
  }

  private async inflate(block: Block): Promise<Buffer> {
    const known = this.inflated.get(block);
    if (known) return known;
    const file = await open(this.path);
    try {
      const bytes = await promisify(inflateRaw)(readRange(file.fd, block));
      if (this.inflated.size === CACHED_BLOCKS) this.inflated.delete([...this.inflated.keys()][0]!);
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
