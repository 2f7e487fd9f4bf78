import { CODE_ANALYZER } from '../../agents/agent';
import {
  ANALYSER_STEPS,
  describeAnalyserTask,
  listPaths,
  mergeReports,
} from '../../agents/analysis';
import { isFromUser } from '../../memory/news';
import type { RunOwner, Worker } from './context';
import type { Subagents } from './subagents';

/** The analysers' reports together take at most this share of the window. */
const REPORTS_SHARE = 0.3;
const MAX_REPORT_TOKENS = 1_500;

/** Shares a large folder among analysers, unless their reports or an answer are there already. */
export async function fanOut(
  { log }: RunOwner,
  subagents: Subagents,
  worker: Worker,
): Promise<void> {
  const { parts, partMaps } = log.entries.find((entry) => entry.type === 'map') ?? {};
  if (!parts || !worker.thread.context.messages.every(isFromUser)) return;
  const share = (worker.connection.contextWindow * REPORTS_SHARE) / parts.length;
  const tokens = Math.min(share, MAX_REPORT_TOKENS);
  const delegation = { agent: CODE_ANALYZER, signal: worker.signal, maxSteps: ANALYSER_STEPS };
  const settled = await Promise.allSettled(
    parts.map(async (paths, index) => {
      const task = describeAnalyserTask(paths, partMaps?.[index], Math.round(tokens / 2));
      const report = await subagents.delegate(worker, { ...delegation, task });
      return report.status
        ? { ...report, text: `Not analysed: ${listPaths(paths)}. ${report.text}` }
        : report;
    }),
  );
  worker.signal.throwIfAborted();
  const reports = settled.flatMap((one) => (one.status === 'fulfilled' ? one.value : []));
  // With nothing to merge, the main agent meets the same fault and reports it with its cure.
  if (reports.every(({ status }) => status === 'error')) return;
  const texts = reports.map(({ text }) => text);
  log.append({ type: 'message', message: mergeReports(texts, tokens) });
}
