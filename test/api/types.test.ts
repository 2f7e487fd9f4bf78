import assert from 'node:assert/strict';
import ts from 'typescript';

describe('The published types', () => {
  it("match the kernel's both ways, and fit the example extension.", function () {
    this.timeout(120_000);
    const program = ts.createProgram(
      ['api/loupe.d.ts', 'test/api/assignable.ts', 'examples/word-count/extension.js'],
      {
        strict: true,
        checkJs: true,
        noEmit: true,
        module: ts.ModuleKind.Preserve,
        lib: ['lib.es2024.d.ts'],
        types: ['node'],
      },
    );
    const faults = program
      .getRootFileNames()
      .flatMap((name) => program.getSemanticDiagnostics(program.getSourceFile(name)))
      .map(
        (fault) =>
          `${fault.file?.fileName}: ${ts.flattenDiagnosticMessageText(fault.messageText, '\n')}`,
      );
    assert.deepEqual(faults, []);
  });
});
