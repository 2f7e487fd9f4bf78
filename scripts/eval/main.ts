import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { parseProfile } from '../../src/providers/parse-profile';
import type { Profile } from '../../src/providers/profile';
import { readSettings, settingsFile } from '../editor/settings';
import { startOllama } from '../local-model';
import { CACHE, ROOT, runScript, scratchFolder } from '../programs';
import { warmUp } from './agent';
import { isSolved, layOut } from './judge';
import { startLoupe } from './loupe';
import { startPi } from './pi';
import { Results } from './results';
import { sandbox } from './sandbox';
import { setOf, TASKS } from './tasks';

const AGENTS = { loupe: startLoupe, pi: startPi };
const LOCAL_OUTPUT_TOKENS = 300;

function readOptions() {
  const { values } = parseArgs({
    options: {
      agent: { type: 'string', multiple: true, default: Object.keys(AGENTS) },
      task: { type: 'string', multiple: true, default: ['tuning', 'held-out'] },
      profile: { type: 'string' },
      steps: { type: 'string', default: '6' },
      minutes: { type: 'string', default: 'Infinity' },
      out: { type: 'string', default: join(ROOT, 'test-results', 'eval') },
    },
  });
  const among = <Name extends string>(option: 'agent' | 'task', known: Name[]) => {
    const unknown = values[option].find((name) => !known.includes(name as Name));
    if (unknown) throw new Error(`--${option} takes ${known.join(', ')}, not "${unknown}".`);
    return values[option] as Name[];
  };
  const positive = (option: 'steps' | 'minutes') => {
    if (Number(values[option]) > 0) return Number(values[option]);
    throw new Error(`--${option} takes a number above 0, not "${values[option]}".`);
  };
  const chosen = among('task', ['tuning', 'held-out', ...TASKS.map(({ name }) => name)]);
  return {
    agents: among('agent', Object.keys(AGENTS) as (keyof typeof AGENTS)[]),
    // Held-out tasks go first: they count most if time runs out.
    tasks: TASKS.filter((task) => chosen.includes(task.name) || chosen.includes(setOf(task))).sort(
      (a, b) => Number(b.heldOut) - Number(a.heldOut),
    ),
    profile: values.profile === undefined ? undefined : profileFrom(values.profile),
    maxSteps: Math.ceil(positive('steps')),
    deadline: Date.now() + positive('minutes') * 60_000,
    out: resolve(process.env.INIT_CWD ?? '.', values.out),
  };
}

/** From JSON, or by name from the editor that `npm start` opens. */
function profileFrom(given: string): Profile {
  if (given.startsWith('{')) return parseProfile({ name: 'eval', ...JSON.parse(given) });
  const found = [
    settingsFile(join(CACHE, 'desktop-profile'), 'User'),
    settingsFile(join(CACHE, 'code-server-profile'), 'Machine'),
  ]
    .flatMap((file) => (readSettings(file)['loupe.profiles'] ?? []) as Profile[])
    .find(({ name }) => name === given);
  if (found) return parseProfile(found);
  throw new Error(`The editor of "npm start" has no profile named "${given}". Give one as JSON.`);
}

async function startLocalProfile(): Promise<Profile> {
  const { model, baseUrl, contextWindow } = await startOllama({ greedy: true });
  const limits = { contextWindow, maxOutputTokens: LOCAL_OUTPUT_TOKENS };
  return { name: 'local', provider: 'openai-compatible', model, baseUrl, ...limits };
}

runScript(async () => {
  const { agents, tasks, maxSteps, deadline, out, ...given } = readOptions();
  const results = new Results(out);
  const folder = scratchFolder('project');
  const confined = await sandbox([folder]);
  let { profile } = given;
  for (const name of agents) {
    const left = tasks.filter((task) => !results.of(name, task));
    if (left.length === 0 || Date.now() > deadline) continue;
    profile ??= await startLocalProfile();
    results.holdTo({ model: profile.model, maxOutputTokens: profile.maxOutputTokens, maxSteps });
    const agent = await AGENTS[name]({ folder, profile, maxSteps });
    await warmUp(agent);
    for (const task of left) {
      if (Date.now() > deadline) break;
      layOut(folder, task.files);
      const attempt = await agent.attempt(task.prompt);
      const solved = isSolved(task, folder, attempt.answer, confined);
      results.save(name, task, { solved, ...attempt });
      console.log(`${name} ${task.name}: ${solved ? 'solved' : 'not solved'}`);
    }
    await agent.close();
  }
  console.log(`\n${results.table(Object.keys(AGENTS))}\n\nTranscripts are in ${out}`);
  // Ends the model server too.
  process.exit();
});
