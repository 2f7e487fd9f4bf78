import assert from 'node:assert/strict';
import fc from 'fast-check';
import { listRuns } from '../../src/changes/review/run-status';
import { linesWithEnds } from '../../src/files/lines';
import { outcomes, useProjects } from '../support/editing';

describe('Keep, Reject, Undo and Redo together', () => {
  const project = useProjects();
  type Project = ReturnType<typeof project>;
  const pending = (p: Project) => p.pending();
  const keepAll = (p: Project) => p.keep();
  const rejectAll = (p: Project) => p.reject();
  const inRun = (p: Project, run: string, from: string, to: string) =>
    Object.assign(p, { run }).edit('f', from, to);

  it('leave nothing to review after undoing a run that was kept halfway', async () => {
    const p = project({ f: 'a\n' });
    await p.edit('f', 'a', 'b');
    await keepAll(p);
    await p.edit('f', 'b', 'c');
    await p.undo();
    assert.deepEqual([p.text('f'), await pending(p)], ['a\n', []]);
  });

  it("bring an earlier run's line back under review", async () => {
    const p = project({ f: 'end\n' });
    await inRun(p, 'adds', 'end', 'a\nb\nend');
    await inRun(p, 'removes', 'a\n', '');
    await p.undo('removes');
    await rejectAll(p);
    assert.equal(p.text('f'), 'end\n');
  });

  it('do not reject a line that came back by undoing a kept run', async () => {
    const p = project({ f: 'a\nb\nend\n' });
    await inRun(p, 'kept', 'a\n', '');
    await keepAll(p);
    await inRun(p, 'pending', 'b\n', '');
    await p.undo('kept');
    await rejectAll(p);
    assert.match(p.text('f'), /^a\n/);
  });

  it('do not reject the undoing of a run kept halfway, under a later run', async () => {
    const p = project({ f: 'a\nb\nc\n' });
    await inRun(p, 'first', 'a', 'x');
    await keepAll(p);
    await inRun(p, 'first', 'x', 'y');
    await inRun(p, 'second', 'c', 'z');
    await p.undo('first');
    await rejectAll(p);
    assert.equal(p.text('f'), 'a\nb\nc\n');
  });

  it('review a hunk again when its rewrite is undone, after another hunk was kept', async () => {
    const p = project({ f: 'a\nb\nc\n' });
    await inRun(p, 'first', 'a\nb\nc', 'A\nb\nC');
    await p.keep({ real: p.path('f'), hunk: (await pending(p))[0]!.hunks[0] });
    await inRun(p, 'second', 'C', 'worse');
    await p.undo('second');
    await rejectAll(p);
    assert.equal(p.text('f'), 'A\nb\nc\n');
  });

  it('do not restore a line twice', async () => {
    const p = project({ f: 'a\nb\nend\n' });
    await inRun(p, 'first', 'a\nb\n', 'x\ny\na\n');
    await inRun(p, 'second', 'a\n', '');
    await rejectAll(p);
    assert.deepEqual(outcomes(await p.undo('second')), ['conflict']);
    assert.equal(p.text('f'), 'a\nb\nend\n');
  });

  it('undo a kept hunk although the user has typed where another was rejected', async () => {
    const p = project({ f: 'a\n-\nb\n' });
    await p.edit('f', 'a\n-\nb', 'A\n-\nB');
    for (const act of [p.keep, p.reject])
      await act({ real: p.path('f'), hunk: (await pending(p))[0]!.hunks[0] });
    p.put('f', 'A\n-\nb, mine\n');
    assert.deepEqual([outcomes(await p.undo()), p.text('f')], [['restored'], 'a\n-\nb, mine\n']);
  });

  it('review again what Revert File brings back after an Undo or a Reject', async () => {
    for (const act of ['undo', 'reject'] as const) {
      const p = project({ f: 'a\n' });
      await p.edit('f', 'a', 'b');
      p.editor.buffers.set(p.path('f'), 'b\ntyped\n');
      await p[act]();
      assert.deepEqual(await pending(p), []);
      p.editor.buffers.clear();
      assert.deepEqual(
        [(await pending(p))[0]?.baseline, (await p.status())?.state],
        ['a\n', 'applied'],
      );
    }
  });

  it('are as before after Undo and Redo of a file that was renamed, formatted and partly kept', async () => {
    const p = project({ f: 'a\n-\nb\n' });
    await p.move('f', 'g');
    await p.edit('g', 'a\n-\nb', 'A\n-\nB');
    await p.keep({ real: p.path('g'), hunk: (await pending(p))[0]!.hunks[0] });
    const before = (await pending(p)).map(({ summary }) => summary);
    await p.undo();
    await p.redo();
    assert.deepEqual(
      (await pending(p)).map(({ summary }) => summary),
      before,
    );
    await rejectAll(p);
    assert.deepEqual([Object.keys(p.tree()), p.text('f')], [['f'], 'A\n-\nb\n']);
  });

  it('leave a change pending beside the lines that come back from a kept run', async () => {
    const p = project({ f: 'a\nb\nc\nend\n' });
    await inRun(p, 'kept', 'a\nb\n', 'A\n');
    await keepAll(p);
    await inRun(p, 'pending', 'c\n', 'C\nD\n');
    await p.undo('kept');
    assert.equal((await pending(p))[0]?.baseline, 'a\nb\nc\nend\n');
  });

  it('spare what the user typed in a hunk, after a run that moved or deleted it is undone', async () => {
    for (const act of [
      (p) => p.move('f', 'g'),
      (p) => p.edit('f', 'mine\n', ''),
      (p) => p.delete('f'),
    ]) {
      const p = project({ f: 'a\nend\n' });
      await inRun(p, 'first', 'a', 'A');
      p.put('f', 'mine\nend\n');
      await act(Object.assign(p, { run: 'second' }));
      await p.undo('second');
      await rejectAll(p);
      assert.equal(p.text('f'), 'mine\nend\n');
    }
  });

  it('in any order, spare what the user wrote or kept, and double no line', async function () {
    this.timeout(180_000);
    const step = fc.record({
      kind: fc.constantFrom(
        'agent',
        'agent',
        'agent',
        'user',
        'user',
        'keep',
        'keep',
        'reject',
        'reject',
        'undo',
        'undo',
        'redo',
      ),
      does: fc.constantFrom('change', 'insert', 'delete'),
      at: fc.nat(20),
      /** A new run for an edit, and one hunk for Keep and Reject. */
      apart: fc.boolean(),
    });
    const seen = new Set<string>();
    const steps = fc.array(step, { minLength: 4, maxLength: 14, size: 'max' });
    const property = fc.asyncProperty(steps, fc.boolean(), async (steps, unsaved) => {
      const p = project({ f: 'old0\nold1\nold2\nold3\nend\n' });
      const text = () => p.editor.unsavedText(p.path('f')) ?? p.text('f');
      const lines = () => linesWithEnds(text());
      const write = (text: string) =>
        unsaved ? p.editor.buffers.set(p.path('f'), text) : p.put('f', text);
      const [kept, removedByAgent] = [new Set<string>(), new Set<string>()];

      for (const [n, { kind, does, at, apart }] of steps.entries()) {
        const before = lines();
        const oneOf = <T>(items: T[]) => items[at % items.length];
        if (kind === 'agent' || kind === 'user') {
          const [old, fresh] = [oneOf(before)!, `<${kind}${n}>\n`];
          const how = old === 'end\n' ? 'insert' : does;
          const next = { change: fresh, insert: fresh + old, delete: '' }[how];
          if (apart) p.run = `run-${n}`;
          if (kind === 'user') write(text().replace(old, next));
          else await p.edit('f', old, next);
          if (kind === 'agent' && how !== 'insert') removedByAgent.add(old);
          continue;
        }

        let reports = { reports: [], obstacles: [] } as Parameters<typeof outcomes>[0];
        if (kind === 'undo' || kind === 'redo') {
          const run = oneOf(await p.reopen(async (folders) => listRuns(folders, kind)))?.run;
          if (run) reports = await p.reverse(kind, run);
          p.run = `run-${n}`;
          kept.clear();
        } else {
          const hunk = apart ? oneOf((await pending(p))[0]?.hunks ?? []) : undefined;
          const selection = { real: p.path('f'), hunk };
          if (kind === 'reject') reports = await p.reject(selection);
          else {
            await p.keep(selection);
            for (const line of before.slice(hunk?.newStart, hunk?.newEnd)) kept.add(line);
          }
        }

        const after = lines();
        for (const outcome of outcomes(reports)) seen.add(`${kind} ${outcome}`);
        assert.ok(outcomes(reports).every((outcome) => !outcome.includes(' ')));
        assert.equal(new Set(after).size, after.length, after.join(''));
        for (const line of before.filter((line) => !after.includes(line))) {
          const isAgents = line.startsWith('<agent') && !kept.has(line);
          assert.ok(isAgents || (kind === 'redo' && removedByAgent.has(line)), `${kind} ${line}`);
        }
      }
    });
    await fc.assert(property, { seed: 9, numRuns: Number(process.env.LOUPE_RUNS ?? 60) });
    for (const kind of ['reject', 'undo', 'redo']) assert.ok(seen.has(`${kind} restored`), kind);
    assert.ok(seen.has('undo conflict'));
  });
});
