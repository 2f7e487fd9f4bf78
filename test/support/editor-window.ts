import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { openWindow } from '../../src/hosts/vscode/host';

/** A second project over the real editor and its settings, with storage and secrets of its own. */
export function openTestWindow(keys = new Map<string, string>()) {
  const storage = mkdtempSync(join(tmpdir(), 'loupe-window-'));
  process.once('exit', () => rmSync(storage, { recursive: true, force: true }));
  return openWindow({
    globalStorageUri: vscode.Uri.file(storage),
    secrets: { get: async (name) => keys.get(name) },
    globalState: { get() {}, async update() {} },
  } as never);
}
