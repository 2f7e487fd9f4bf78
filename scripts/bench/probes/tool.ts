import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { contributes } from '../../../package.json';
import { createReader } from '../../../src/files/reader';
import { listDirectoryTool } from '../../../src/tools/read/list-directory';
import { readFileTool } from '../../../src/tools/read/read-file';
import { searchTool } from '../../../src/tools/read/search';
import { noLanguageServers, scratchWorkspace } from '../../../test/support/fake-editor';
import { costOf } from './cost';

const TOOLS = { search: searchTool, read_file: readFileTool, list_directory: listDirectoryTool };

export interface Call {
  root: string;
  /** `rg` is the program alone. */
  name: keyof typeof TOOLS | 'rg';
  input: { path: string; pattern?: string; offset?: number };
  /** How many lines of the result hold this text. */
  expect: [count: number, text: string];
}

export function measure({ root, name, input, expect: [count, text] }: Call) {
  const { context, call, editor } = scratchWorkspace();
  const reader = createReader({
    roots: [{ name: 'project', path: root }],
    editor,
    language: noLanguageServers,
    secretFiles: contributes.configuration.properties['loupe.secretFiles'].default,
    ripgrep: async () => rgPath,
  });
  const workspace = () => ({ ...context.workspace(call()), ...reader });
  const plain = async () => {
    const args = ['--line-number', input.pattern!, input.path];
    return (await promisify(execFile)(rgPath, args, { cwd: root })).stdout;
  };
  const tool = name === 'rg' ? undefined : TOOLS[name]({ ...context, workspace });
  return costOf(async () => {
    const result = tool ? (await tool.run(input, call())).text : await plain();
    assert.equal(result.split('\n').filter((line) => line.includes(text)).length, count);
  });
}
