import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { loadCustomizations } from '../../src/agents/load-customizations';
import { workspacesFor } from '../support/read-tools';

const skill = (description = 'Fine.') => `---\ndescription: ${description}\n---\n`;

describe('Skills', () => {
  const open = workspacesFor();
  async function load(files: Record<string, string>, links: Record<string, string> = {}) {
    const { reader, path } = open({ 'app/a.txt': '', ...files }, { roots: ['app'] });
    for (const [link, target] of Object.entries(links)) {
      mkdirSync(dirname(path(link)), { recursive: true });
      symlinkSync(path(target), path(link), 'junction');
    }
    return loadCustomizations(reader);
  }

  it('keep a description as long as the format allows', async () => {
    const { skills } = await load({
      'app/.claude/skills/a/SKILL.md': skill('a'.repeat(1_024)),
      'app/.claude/skills/b/SKILL.md': skill('b'.repeat(1_025)),
    });
    const descriptions = skills.map(({ description }) => description);
    assert.deepEqual(descriptions, ['a'.repeat(1_024), `${'b'.repeat(1_023)}…`]);
  });

  it('load once through a link inside the workspace', async () => {
    const { skills, warnings } = await load(
      { 'app/shared/a/SKILL.md': skill() },
      { 'app/.claude/skills': 'app/shared', 'app/.agents/skills/a': 'app/shared/a' },
    );
    assert.deepEqual([skills.map(({ name }) => name), warnings], [['a'], []]);
  });

  it('give a warning for a link to outside, at any level', async () => {
    for (const below of ['', '/skills', '/skills/a']) {
      const { skills, warnings } = await load(
        { 'home/skills/a/SKILL.md': skill() },
        { [`app/.claude${below}`]: `home${below}` },
      );
      assert.deepEqual([skills, warnings.length], [[], 1]);
      assert.match(warnings[0]!, /^\.claude\/skills.*link to outside the workspace/);
    }
  });

  it('give no warning where there are none', async () => {
    assert.deepEqual((await load({ 'app/.claude': 'A file.' })).warnings, []);
  });

  it('give a warning past the limit of a folder', async () => {
    const files = Array.from({ length: 101 }, (_, n) => [
      `app/.loupe/skills/s${n}/SKILL.md`,
      skill(),
    ]);
    const { skills, warnings } = await load(Object.fromEntries(files));
    assert.deepEqual(
      [skills.length, warnings],
      [100, ['.loupe/skills: Only the first 100 entries are used.']],
    );
  });
});
