import { CODE_ANALYZER } from '../agents/agent';
import { ANALYSER_STEPS, analyserTask, mergedReports, named } from '../agents/analysis';
import { isSpoken } from '../memory/news';
import type { Home, Seat } from './assemble';
import type { Team } from './team';

/** The analysers' reports together take at most this share of the window. */
const REPORTS_SHARE = 0.3;
const MAX_REPORT_TOKENS = 1_500;

/** Shares a large folder among analysers, unless their reports or an answer are there already. */
export async function fanOut({ log }: Home, team: Team, seat: Seat): Promise<void> {
  const parts = log.entries.find((entry) => entry.type === 'map')?.parts;
  if (!parts || !seat.thread.context.messages.every(isSpoken)) return;
  const share = (seat.connection.contextWindow * REPORTS_SHARE) / parts.length;
  const tokens = Math.min(share, MAX_REPORT_TOKENS);
  const errand = { agent: CODE_ANALYZER, signal: seat.signal, maxSteps: ANALYSER_STEPS };
  const settled = await Promise.allSettled(
    parts.map(async (paths) => {
      const task = analyserTask(paths, Math.round(tokens / 2));
      const report = await team.delegate(seat, { ...errand, task });
      return report.status
        ? { ...report, text: `Not analysed: ${named(paths)}. ${report.text}` }
        : report;
    }),
  );
  seat.signal.throwIfAborted();
  const reports = settled.flatMap((one) => (one.status === 'fulfilled' ? one.value : []));
  // With nothing to merge, the main agent meets the same fault and reports it with its cure.
  if (reports.every(({ status }) => status === 'error')) return;
  const texts = reports.map(({ text }) => text);
  log.append({ type: 'message', message: mergedReports(texts, tokens) });
}
