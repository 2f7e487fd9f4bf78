import { readFileSync } from 'node:fs';

export interface Cost {
  /** In ms, of all threads. On Linux it includes the child processes that have ended. */
  cpu: number;
  wall: number;
  /** The process's largest resident size so far, in MiB. */
  peak: number;
}

export async function costOf(work: () => unknown): Promise<Cost> {
  const [cpu, wall] = [cpuSoFar(), performance.now()];
  await work();
  return { wall: performance.now() - wall, cpu: cpuSoFar() - cpu, peak: peakSoFar() / 1024 };
}

const fromKernel = (name: string) =>
  process.platform === 'linux' ? readFileSync(`/proc/self/${name}`, 'utf8') : '';

function cpuSoFar(): number {
  const { user, system } = process.cpuUsage();
  const childTicks = fromKernel('stat').split(' ').slice(15, 17);
  return childTicks.reduce((sum, ticks) => sum + Number(ticks) * 10, (user + system) / 1000);
}

/** On Linux `maxRSS` starts at the size of the parent. */
function peakSoFar(): number {
  return Number(/VmHWM:\s*(\d+)/.exec(fromKernel('status'))?.[1] ?? process.resourceUsage().maxRSS);
}
