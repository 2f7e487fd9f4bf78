import assert from 'node:assert/strict';
import * as vscode from 'vscode';

describe('The test editor', () => {
  it('has Loupe loaded and a trusted folder open', () => {
    assert.ok(vscode.extensions.getExtension('loupe.loupe'));
    assert.equal(vscode.workspace.workspaceFolders?.length, 1);
    assert.ok(vscode.workspace.isTrusted);
  });
});
