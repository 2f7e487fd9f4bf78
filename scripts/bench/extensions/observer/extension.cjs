/* eslint-disable @typescript-eslint/no-require-imports -- VS Code loads it as CommonJS. */
const { createHook } = require('node:async_hooks');
const { writeFileSync } = require('node:fs');
const vscode = require('vscode');

const KINDS = ['Timeout', 'FSEVENTWRAP', 'STATWATCHER', 'PROCESSWRAP'];

/** Follows the timers, watchers and processes that are made with Loupe's code on the stack. */
exports.activate = () => {
  const alive = new Map();
  let made = 0;
  Error.stackTraceLimit = 100;
  createHook({
    init(id, kind) {
      const stack = KINDS.includes(kind) ? new Error(kind).stack : '';
      if (!stack.includes('loupe.loupe-')) return;
      alive.set(id, stack);
      made++;
    },
    destroy: (id) => alive.delete(id),
  }).enable();
  vscode.commands.registerCommand('observer.report', () => {
    const active = vscode.extensions.getExtension('loupe.loupe').isActive;
    writeFileSync(process.env.REPORT, JSON.stringify({ active, made, alive: [...alive.values()] }));
  });
};
