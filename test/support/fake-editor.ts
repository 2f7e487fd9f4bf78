import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { contributes } from '../../package.json';
import type { Workspace } from '../../src/changes/change';
import type { Editor, FollowUpWatch, UserListener } from '../../src/files/editor';
import { encode, resolveEncoding } from '../../src/files/encoding';
import { noLanguageServers } from '../../src/files/language-service';
import { nameInside } from '../../src/files/paths';
import { ReadTracker } from '../../src/files/read-tracker';
import { createReader, type ReaderOptions } from '../../src/files/reader';
import type { ToolContext } from '../../src/kernel/tool';
import type { FileToolContext } from '../../src/tools/context';

/** Treats text as VS Code does. */
export class FakeEditor implements Editor {
  /** The `files.encoding` setting. */
  encoding = 'utf8';
  /** The documents with unsaved changes, by real path. Set one to type in it. */
  readonly buffers = new Map<string, string>();
  /** The `files.eol` setting, and what `files.readonlyInclude` matches. */
  eol: string | undefined;
  readonly readOnlyFiles = new Set<string>();
  private readonly listeners = new Set<UserListener>();

  getEncoding: Editor['getEncoding'] = async () => this.encoding;

  defaultEncoding(): string {
    return this.encoding;
  }

  unsavedFiles(): string[] {
    return [...this.buffers.keys()];
  }

  unsavedText(real: string): string | undefined {
    return this.buffers.get(real);
  }

  /** A document has one kind of line end, to which inserted text is converted. */
  async editUnsaved(real: string, before: string, after: string): Promise<boolean> {
    if (this.buffers.get(real) !== before) return false;
    this.buffers.set(real, after.replace(/\r\n|\r|\n/g, before.includes('\r\n') ? '\r\n' : '\n'));
    return true;
  }

  defaultEol(): string | undefined {
    return this.eol;
  }

  isReadOnly(path: string): boolean {
    return this.readOnlyFiles.has(path);
  }

  guardTyping(_real: string, write: () => Promise<void>): Promise<void> {
    return write();
  }

  async move(from: string, to: string): Promise<void> {
    await rename(from, to);
    for (const [real, text] of [...this.buffers]) {
      const name = nameInside(from, real);
      if (name !== undefined && this.buffers.delete(real)) this.buffers.set(join(to, name), text);
    }
  }

  watchFollowUps(): FollowUpWatch {
    return { finish: async () => [], dispose() {} };
  }

  watchUser(listener: UserListener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  async save(real: string): Promise<boolean> {
    const text = this.buffers.get(real);
    if (text === undefined) return true;
    const before = await readFile(real).catch(() => undefined);
    const after = encode(text, resolveEncoding(before ?? Buffer.of(), this.encoding));
    const ends = [...this.listeners].map((listener) => listener.onSave(real, before));
    await writeFile(real, after);
    for (const end of ends) end(after);
    this.buffers.delete(real);
    return true;
  }
}

export { noLanguageServers };

export function toolContext(overrides: Partial<ToolContext> = {}): ToolContext {
  const { signal } = new AbortController();
  return { callId: 'call-1', signal, output() {}, untimed: (waiting) => waiting, ...overrides };
}

interface ScratchOptions extends Partial<Omit<ReaderOptions, 'roots' | 'editor'>> {
  /** Sub-folders to open as roots, instead of the folder itself. */
  roots?: string[];
  maxResultChars?: number;
}

export type Scratch = ReturnType<typeof scratchWorkspace>;

/** A temporary folder holding `files`, open as a workspace. Call `remove` when done. */
export function scratchWorkspace(
  files: Record<string, string | Uint8Array> = {},
  { roots = ['.'], maxResultChars = 20_000, ...options }: ScratchOptions = {},
) {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'loupe-')));
  const path = (name: string) => join(folder, name);
  const put = (name: string, content: string | Uint8Array) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  for (const [name, content] of Object.entries(files)) put(name, content);
  const editor = new FakeEditor();
  const reader = createReader({
    roots: roots.map((name) => ({ name: name === '.' ? 'project' : name, path: path(name) })),
    editor,
    language: noLanguageServers,
    secretFiles: contributes.configuration.properties['loupe.secretFiles'].default,
    ripgrep: async () => rgPath,
    ...options,
  });
  const write = () => Promise.reject(new Error('This workspace is read-only.'));
  const context: FileToolContext = {
    workspace: ({ signal }): Workspace => ({
      ...reader,
      signal,
      check: write,
      write,
      remove: write,
      planMoves: write,
      move: write,
      observe: write,
      describeCoverage: write,
      getDefaultEol: () => undefined,
    }),
    readings: new ReadTracker(),
    maxResultChars,
  };
  const remove = () => rmSync(folder, { recursive: true, force: true });
  return { folder, path, put, editor, reader, context, call: toolContext, remove };
}
