import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { analyzeCodeTool } from '../../src/tools/code/analyze-code';
import { agentOver } from '../support/editing';
import { toolContext } from '../support/fake-editor';
import { openTestWindow } from '../support/editor-window';

describe('analyze_code in the real editor', function () {
  this.timeout(180_000);
  const folder = join(vscode.workspace.workspaceFolders![0].uri.fsPath, 'code');
  const path = (name: string) => join(folder, name);
  let agent: ReturnType<typeof agentOver>;
  const run = async (input: object) =>
    (await analyzeCodeTool(agent.context).run(input, toolContext())).text;

  async function rename(name: string, lines: string[], input: object): Promise<string[]> {
    writeFileSync(path(name), lines.join('\n'));
    while ((await run({ action: 'problems', path: path(name) })).startsWith('Not checked'));
    await run({ action: 'rename', path: path(name), new_name: 'gate', ...input });
    return readFileSync(path(name), 'utf8').split('\n');
  }

  before(() => {
    mkdirSync(folder);
    writeFileSync(path('tsconfig.json'), '{ "compilerOptions": { "lib": ["es5"], "types": [] } }');
    agent = agentOver(openTestWindow().files());
  });
  after(() => {
    agent.remove();
    rmSync(folder, { recursive: true });
  });

  it('renames only the key of a shorthand, from its line, its owner or a use', async () => {
    const lines = ['const port = 1;', 'export const config = { port };', 'config.port + port;'];
    const expected = [lines[0], 'export const config = { gate: port };', 'config.gate + port;'];
    const pointers = [
      { symbol: 'port', line: 2 },
      { symbol: 'config.port' },
      { symbol: 'config.port', line: 3 },
    ];
    for (const [index, pointer] of pointers.entries()) {
      assert.deepEqual(await rename(`key${index}.ts`, lines, pointer), expected);
    }
  });

  it('renames a key that is only ever written as a shorthand', async () => {
    const lines = [
      'const port = 1;',
      'export const config = { port }, other = { port };',
      '() => { const { port } = config; };',
    ];
    assert.deepEqual(await rename('only.ts', lines, { symbol: 'config.port' }), [
      lines[0],
      'export const config = { gate: port }, other = { port };',
      '() => { const { gate: port } = config; };',
    ]);
  });

  it('renames only the variable from its own line', async () => {
    const lines = ['const port = 1;', 'export const config = { port };', 'config.port;'];
    assert.deepEqual(await rename('variable.ts', lines, { symbol: 'port', line: 1 }), [
      'const gate = 1;',
      'export const config = { port: gate };',
      lines[2],
    ]);
  });

  it('refuses a reserved word for a variable, and takes it for a method', async () => {
    const lines = ['export class Box { drop() {} }', 'export const box = new Box().drop();'];
    await assert.rejects(
      rename('word.ts', lines, { symbol: 'box', new_name: 'delete' }),
      /reserved/,
    );
    assert.match(
      (await rename('word.ts', lines, { symbol: 'drop', new_name: 'delete' }))[1],
      /\.delete\(\)/,
    );
  });

  it('outlines unsaved text in a language that has no server', async () => {
    writeFileSync(path('a.go'), 'package a\n');
    const shown = await vscode.window.showTextDocument(vscode.Uri.file(path('a.go')));
    await shown.edit((edit) => edit.insert(new vscode.Position(1, 0), 'func Run(n int) {}\n'));
    const answers = [
      await run({ action: 'outline', path: path('a.go') }),
      await run({ action: 'definition', symbol: 'Run', path: folder }),
    ];
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    assert.equal(answers[0], 'func Run(n int) 2');
    assert.match(answers[1], /^code\/a\.go:2:func Run/);
  });
});
