import which from 'which';
import { contributes } from '../../../package.json';
import type { Answer } from '../../../src/common/question';
import { Registry } from '../../../src/kernel/registry';
import type { Question } from '../../../src/tools/details';
import type { CommandDetails, JobEnd, SandboxSetting } from '../../../src/tools/shell/details';
import { runCommandTool, type RunCommandOptions } from '../../../src/tools/shell/run-command';
import { Shell, type ShellOptions } from '../../../src/tools/shell/shell';
import { toTool } from '../../../src/tools/table';
import { agentOver } from '../../support/editing';
import { scratchWorkspace } from '../../support/fake-editor';
import { policyOver } from '../../support/policy';
import { cleanEnvironment } from './support';

interface Options extends Partial<Omit<ShellOptions, 'roots'>> {
  /** Sub-folders to open instead of the folder itself. */
  roots?: string[];
  /** Added to the clean environment. */
  variables?: (home: string) => NodeJS.ProcessEnv;
  /** In place of storing an "always". */
  save?: () => Promise<void>;
  tool?: Partial<RunCommandOptions>;
}

/** Call inside `describe`. Gives a maker of `run_command` over a real shell, folder and home. */
export function useCommands() {
  const cleanups: (() => unknown)[] = [];
  afterEach(async () => {
    for (const cleanup of cleanups.splice(0)) await cleanup();
  });
  return (
    files: Record<string, string> = {},
    { roots, variables, tool, save, ...options }: Options = {},
  ) => {
    const scratch = scratchWorkspace(files, { roots });
    const home = scratchWorkspace();
    const agent = agentOver(scratch);
    const seen = {
      questions: [] as Question[],
      live: '',
      jobChanges: 0,
      advice: [] as string[],
      ends: [] as { end: JobEnd; output: string; news?: string }[],
    };
    const answers: Answer[] = [];
    const rules = { allow: [] as string[], deny: [] as string[] };
    const state = { sandbox: 'read' as SandboxSetting, readOnly: false };
    const shell = new Shell({
      program: which.sync('bash'),
      env: { ...cleanEnvironment(home.folder), MODEL_KEY: 'secret', ...variables?.(home.folder) },
      keyVariables: () => ['MODEL_KEY', 'PROFILE_KEY'],
      onJobsChange: () => seen.jobChanges++,
      onNoSandbox: (advice) => seen.advice.push(advice),
      roots: () => scratch.reader.roots.map(({ path }) => path),
      secretFiles: () => contributes.configuration.properties['loupe.secretFiles'].default,
      ...options,
    });
    const ask = async (question) => {
      seen.questions.push(question);
      return answers.shift() ?? { allow: true };
    };
    const guards = {
      commands: rules,
      get sandbox() {
        return state.sandbox;
      },
    };
    const definition = runCommandTool({
      ...scratch,
      workspace: (call) => agent.context.workspace(call),
      shell,
      conversation: 'chat',
      policy: policyOver(guards, ask, save && { save }),
      maxResultChars: 4_000,
      isSandboxOff: () => state.sandbox === 'off',
      readOnly: () => state.readOnly,
      onJobEnd: (end, output, news) => seen.ends.push({ end, output, news }),
      ask,
      ...tool,
    });
    const registry = new Registry([toTool('run_command', definition)], 20_000);
    const prepare = (input: object) =>
      registry.prepare({
        type: 'tool_call',
        id: 'a',
        name: 'run_command',
        input: JSON.stringify(input),
      });
    const run = async (input: object, { signal } = new AbortController()) => {
      if ('access' in input || state.readOnly) await shell.prepare(state.sandbox);
      const [result] = await registry.run(
        [prepare(input)],
        signal,
        (event) => (seen.live += event.type === 'tool_output' ? event.text : ''),
      );
      const details = result.details as CommandDetails;
      return { ...result, details, job: /"job":"(\w+)"/.exec(result.text)?.[1] };
    };
    const read = (command: string) => run({ command, access: 'read' });
    const write = (command: string) => run({ command, access: 'write' });
    cleanups.push(() => shell.dispose(), scratch.remove, home.remove, agent.remove);
    return {
      ...scratch,
      home,
      shell,
      seen,
      answers,
      rules,
      state,
      prepare,
      run,
      read,
      write,
      cleanups,
    };
  };
}
