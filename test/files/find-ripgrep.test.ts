import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { relative } from 'node:path';
import { findRipgrep } from '../../src/files/search/find-ripgrep';
import { workspacesFor } from '../support/read-tools';

describe('finding ripgrep', () => {
  const open = workspacesFor();
  const rg = process.platform === 'win32' ? 'rg.exe' : 'rg';

  it("tries the editor's old and new places, then absolute folders on PATH", async () => {
    const programs = {
      old: `old/node_modules/@vscode/ripgrep/bin/${rg}`,
      new: `new/node_modules/@vscode/ripgrep-universal/bin/${process.platform}-${process.arch}/${rg}`,
      none: `bin/${rg}`,
    };
    const { path } = open(Object.fromEntries(Object.values(programs).map((name) => [name, ''])));
    for (const [app, program] of Object.entries(programs)) {
      chmodSync(path(program), 0o755);
      assert.equal(await findRipgrep(path(app), path('bin')), path(program));
    }
    assert.equal(await findRipgrep(path('none'), relative('.', path('bin'))), undefined);
  });
});
