import assert from 'node:assert/strict';
import { analysisRequest } from '../../src/agents/analysis';
import { textOf } from '../../src/kernel/message';
import { mapFolder } from '../../src/workspace/folder-map';
import { workspacesFor } from '../support/read-tools';

describe('The request to analyze a folder', () => {
  const open = workspacesFor();

  async function requestFor(files: Record<string, string>) {
    const { reader } = open(files);
    const options = { treeChars: 1000, signal: new AbortController().signal };
    return textOf(analysisRequest(await mapFolder(reader, await reader.resolve('app'), options)));
  }

  it('names a file to begin with, if the map has an entry point or a manifest', async () => {
    const manifest = { 'app/package.json': '{}' };
    assert.match(await requestFor(manifest), /reading the file app\/package\.json\./);
    assert.match(await requestFor({ ...manifest, 'app/main.py': '' }), /the file app\/main\.py\./);
    assert.doesNotMatch(await requestFor({ 'app/notes.txt': '' }), /Start by/);
  });
});
