import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { listRuns } from '../../src/changes/review/run-status';
import { hex, outcomes, useProjects } from '../support/editing';
import { toolContext } from '../support/fake-editor';

(process.platform === 'win32' ? describe.skip : describe)('What a command changes', () => {
  const project = useProjects();
  type Project = ReturnType<typeof project>;
  const summaries = async (p: Project) => (await p.pending()).map(({ summary }) => summary);

  it('is reviewed as added, changed, deleted or moved, and undone and redone exactly', async () => {
    const p = project({
      'old.txt': 'only copy\r\n',
      'src/a.ts': 'a\n',
      'run.sh': 'x\n',
      image: hex('00 01'),
    });
    fs.chmodSync(p.path('old.txt'), 0o600);
    const before = p.tree();
    await p.write('new.txt', 'new\n');
    await p.command(
      'rm old.txt; mkdir lib empty; mv src/a.ts lib; rmdir src; chmod 755 run.sh; echo >>image; ln -s run.sh link',
    );
    await p.edit('lib/a.ts', 'a', 'b');
    const after = p.tree();
    assert.deepEqual(await summaries(p), [
      { path: 'new.txt', added: 1, removed: 0, created: true },
      { path: 'empty', added: 0, removed: 0, created: true, note: 'folder' },
      { path: 'image', added: 0, removed: 0, note: 'binary' },
      { path: 'lib/a.ts', added: 1, removed: 1, movedFrom: 'src/a.ts' },
      { path: 'link', added: 0, removed: 0, created: true, note: 'link to run.sh' },
      { path: 'old.txt', added: 0, removed: 1, deleted: true },
      { path: 'run.sh', added: 0, removed: 0, note: 'mode 644 → 755' },
    ]);
    assert.equal((await p.status())?.count, 7);
    await p.undo();
    assert.deepEqual([p.tree(), await p.pending()], [before, []]);
    await p.redo();
    assert.deepEqual(p.tree(), after);
  });

  it('is undone together with the edit that a formatter rewrote', async () => {
    const p = project({ f: 'old\n' });
    await p.edit('f', 'old', 'x => x');
    await p.command("echo '(x) => x' >f");
    assert.deepEqual([outcomes(await p.undo()), p.text('f')], [['restored'], 'old\n']);
  });

  it('leaves out what the user saves meanwhile, also in a file that it changes too', async () => {
    const p = project({ mine: 'a\n', both: 'a\n-\n-\n-\nb\n' });
    await p.context.workspace(toolContext()).observe(async () => {
      p.put('both', 'A\n-\n-\n-\nb\n');
      p.editor.buffers.set(p.path('mine'), 'typed\n').set(p.path('both'), 'A\n-\ntyped\n-\nb\n');
      for (const name of ['mine', 'both']) await p.editor.save(p.path(name));
      p.put('both', 'A\n-\ntyped\n-\nB\n');
    });
    assert.deepEqual(await summaries(p), [{ path: 'both', added: 2, removed: 2 }]);
    await p.undo();
    assert.deepEqual(['mine', 'both'].map(p.text), ['typed\n', 'a\n-\ntyped\n-\nb\n']);
  });

  it('is named where it cannot be kept, and Undo asks first', async () => {
    const p = project({
      '.gitignore': 'dist\n*.log\n',
      '.env': 'KEY=1',
      'dist/a': '1',
      'x.log': '1',
      f: '1',
      big: '',
    });
    fs.truncateSync(p.path('big'), 2 ** 30);
    const named = ['.env', 'dist/a', 'big', 'f', 'echo'].map(p.path);
    assert.deepEqual(await p.context.workspace(toolContext()).describeCoverage(named), [
      'Undo does not cover .env: it is a secret file.',
      'Undo does not cover dist/a: it is ignored.',
      'Undo does not cover big: it is over 16 MB.',
    ]);
    const { uncovered } = await p.command(
      'mv .env plain; rm dist/a big; echo 2 | tee x.log new.log >f',
      named,
    );
    assert.deepEqual(uncovered, ['.env', 'big', 'dist', 'plain', 'x.log', 'dist/a']);
    assert.deepEqual([(await p.undo()).isBlocked, p.text('f')], [true, '2\n']);
    await p.undo('run-1', true);
    assert.deepEqual(
      [p.text('f'), p.text('plain'), (await p.status())?.state],
      ['1', 'KEY=1', 'partly undone'],
    );
  });

  it('counts neither as created nor as deleted for a change of the ignore rules', async () => {
    const p = project({ '.gitignore': 'dist\n', 'dist/a': '1', 'src/b': '1' });
    const before = p.tree();
    const { files } = await p.command('echo src >.gitignore; echo 2 >src/b');
    assert.deepEqual(
      files.map(({ path }) => path),
      ['.gitignore', 'src/b'],
    );
    p.run = 'run-2';
    assert.deepEqual(
      (await p.command('rm dist/a')).files.map(({ path }) => path),
      ['dist/a'],
    );
    await p.undo('run-2');
    await p.undo('run-1');
    assert.deepEqual(p.tree(), before);
  });

  it('is covered once an ignore file has been deleted', async () => {
    const p = project({ '.gitignore': '*.log\n', 'x.log': 'only copy' });
    await setTimeout(50);
    await p.command('rm .gitignore');
    p.run = 'run-2';
    await p.command('rm x.log');
    await p.undo('run-2');
    assert.equal(p.text('x.log'), 'only copy');
  });

  it('never deletes the only copy of what it moved in from an ignored folder', async function () {
    const p = project({ '.gitignore': 'out\n', 'out/a': 'a', 'out/sub/b': 'b', c: 'c' });
    // Some file systems do not keep the time of birth.
    if (fs.statSync(p.path('c')).birthtimeMs === 0) this.skip();
    await setTimeout(2000);
    await p.command('mv out/* .; mv c d; echo new >e');
    await p.command('mv a renamed');
    const { isBlocked, doubtful } = await p.undo();
    assert.deepEqual(
      [isBlocked, doubtful.map(({ place }) => place.shown).sort()],
      [true, ['renamed', 'sub/b']],
    );
    await p.undo('run-1', true);
    assert.deepEqual(Object.keys(p.tree()), ['.gitignore', 'c', 'out', 'renamed', 'sub', 'sub/b']);
  });

  it('is moved back with what the user has saved in it since, in its encoding', async () => {
    const wide = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
    const p = project({ a: wide('1\n-\n') });
    await p.command('mv a b');
    await p.edit('b', '1', '2');
    p.put('b', wide('2\n-\nmine\n'));
    await p.undo();
    assert.deepEqual([Object.keys(p.tree()), p.bytes('a')], [['a'], wide('1\n-\nmine\n')]);
    assert.deepEqual(await summaries(p), []);
    p.put('a', wide('1\n-\nmine\nmore\n'));
    await p.redo();
    assert.deepEqual([Object.keys(p.tree()), p.bytes('b')], [['b'], wide('2\n-\nmine\nmore\n')]);
  });

  it('stays where it was moved to if it cannot be written back', async () => {
    const p = project({ a: '1\n' });
    await p.command('mv a b');
    p.editor.guardTyping = () => Promise.reject(new Error('No space.'));
    assert.deepEqual(outcomes(await p.undo()), ['No space.', 'a could not be written first.']);
    assert.deepEqual([Object.keys(p.tree()), (await p.status())?.state], [['b'], 'applied']);
  });

  it("is not moved back from under a later run's edit", async () => {
    const p = project({ a: '1\n' });
    await p.command('mv a b');
    p.run = 'run-2';
    await p.edit('b', '1', '2');
    assert.deepEqual(outcomes(await p.undo()), ['conflict']);
  });

  it('loses no byte of a moved file that the user has edited, on Reject', async () => {
    const p = project({ a: hex('E9 0A') });
    await p.command('mv a b');
    p.put('b', hex('E9 0A', 'mine\n'));
    await p.reject();
    assert.deepEqual(
      Object.values(p.tree()).map((file) => file.slice(4)),
      ['é\nmine\n'],
    );
  });

  it('is taken back in a read-only file that it replaced', async () => {
    const p = project({ f: 'old\n' });
    fs.chmodSync(p.path('f'), 0o444);
    const before = p.tree();
    await p.command('chmod 644 f; echo new >f; chmod 444 f');
    await p.undo();
    assert.deepEqual(p.tree(), before);
    await p.redo();
    assert.deepEqual([outcomes(await p.reject()), p.tree()], [['restored'], before]);
  });

  it('is named if it deletes a file whose name is not UTF-8', async function () {
    if (process.platform !== 'linux') this.skip();
    const p = project({ f: '1' });
    fs.writeFileSync(Buffer.concat([Buffer.from(p.path('caf')), hex('E9')]), '1');
    assert.deepEqual((await p.command('true')).uncovered, []);
    assert.deepEqual((await p.command('rm caf*')).uncovered, ['caf\uFFFD']);
  });

  it('covers the files of a nested repository, and never `.git`', async () => {
    const p = project({ 'sub/.git/HEAD': 'ref', 'sub/f': '1' });
    await p.command('echo 2 | tee sub/f >sub/.git/index');
    await p.undo('run-1', true);
    assert.deepEqual(['sub/f', 'sub/.git/index'].map(p.text), ['1', '2\n']);
  });

  it('is announced as not covered past the limits', async () => {
    const p = project({ a: '1', b: '1', c: '1' }, { limits: { files: 2, bytes: 2 ** 20 } });
    assert.match(
      (await p.context.workspace(toolContext()).describeCoverage()).join(),
      /over 2 files or 1 MB/,
    );
    assert.equal((await p.command('rm a')).unknown, true);
    assert.equal((await p.status())?.unknown, true);
  });

  it('is recorded although the command throws', async () => {
    const p = project({ f: '1' });
    const work = async () => (p.put('f', '2'), assert.fail('broken'));
    await assert.rejects(p.context.workspace(toolContext()).observe(work), /broken/);
    assert.deepEqual([outcomes(await p.undo()), p.text('f')], [['restored'], '1']);
  });

  it('does not write through a link that has replaced a folder, or into a hard link', async () => {
    const p = project({ 'd/f': 'mine', 'e/f': 'other', a: 'a', b: 'b' });
    const before = p.tree();
    await p.command('rm -r d; ln -s e d; ln -f a b');
    await p.undo();
    assert.deepEqual(p.tree(), before);
  });

  it('in any order with edits, moves and deletions, goes back and forth to the exact tree', async function () {
    this.timeout(600_000);
    const name = fc.constantFrom('a', 'b', 'c', 'd', 'd/a', 'd/b', 'e', 'e/d', 'e/d/a');
    // Few distinct lines, so that they repeat and files return to an earlier text.
    const text = fc.string({ unit: fc.constantFrom('x\n', 'y\n', '}\n', 'x\r\n'), maxLength: 5 });
    const kind = fc.constantFrom(
      ...[
        'rm -r A',
        'mv A B',
        'cp -R A B',
        'mkdir -p A',
        'chmod 700 A',
        'chmod 755 A',
        'ln -s B A',
      ],
      ...['printf "T" >A', 'printf "T" >>A', 'printf "\\0\\1T" >A', 'rm -r A; printf "T" >A'],
      ...['write', 'write', 'edit', 'edit', 'move', 'delete'],
    );
    const run = fc.array(fc.record({ kind, a: name, b: name, text }), {
      minLength: 1,
      maxLength: 5,
    });
    const property = fc.asyncProperty(
      fc.array(run, { minLength: 1, maxLength: 3 }),
      async (runs) => {
        const p = project({ a: 'x\ny\nx\n', b: 'x\n}\n}\n', 'd/a': 'x\ny\nx\n' });
        const trees = [p.tree()];
        for (const [at, steps] of runs.entries()) {
          p.run = `run-${at}`;
          for (const { kind, a, b, text } of steps) {
            const tools: Record<string, () => Promise<unknown>> = {
              write: () =>
                p
                  .see(a)
                  .catch(() => undefined)
                  .then(() => p.write(a, text)),
              edit: () => p.edit(a, 'x\n', text, true),
              move: () => p.move(a, b),
              delete: () => p.delete(a),
            };
            const line = kind.replaceAll('A', a).replace('B', b).replace('T', text);
            // A tool may refuse, and must then have changed nothing that Undo does not know of.
            await (tools[kind]?.().catch(() => undefined) ?? p.command(line));
          }
          trees.push(p.tree());
        }
        for (const at of [...runs.keys()].reverse()) {
          assert.deepEqual((await p.undo(`run-${at}`)).obstacles, []);
          assert.deepEqual(p.tree(), trees[at]);
          assert.equal((await p.status(`run-${at}`))?.state ?? 'undone', 'undone');
        }
        assert.deepEqual(await summaries(p), []);
        for (const at of runs.keys()) {
          await p.redo(`run-${at}`);
          assert.deepEqual(p.tree(), trees[at + 1]);
        }
        assert.deepEqual((await p.reject()).obstacles, []);
        assert.deepEqual([p.tree(), await summaries(p)], [trees[0], []]);
        const [rejection] = await p.reopen(async (folders) => listRuns(folders, 'redo'));
        if (rejection) await p.redo(rejection.run);
        assert.deepEqual(p.tree(), trees.at(-1));
      },
    );
    await fc.assert(property, {
      seed: 3,
      numRuns: Number(process.env.LOUPE_RUNS ?? 40),
      endOnFailure: !process.env.LOUPE_RUNS,
    });
  });
});
