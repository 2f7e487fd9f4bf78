import * as vscode from 'vscode';
import type { ConversationStore } from '../../conversation/store/store';
import type { Update } from '../../protocol';

/** Logs what happens, with sizes and times, and none of what is said or read. */
export function logRuns(conversations: ConversationStore): vscode.Disposable {
  let channel: vscode.LogOutputChannel | undefined;
  conversations.on('opened', (conversation) =>
    conversation.on('update', (update) => {
      const line = describe(update);
      if (!line) return;
      channel ??= vscode.window.createOutputChannel('Loupe', { log: true });
      channel.info(`[${conversation.log.id.slice(0, 8)}] ${line}`);
    }),
  );
  return { dispose: () => channel?.dispose() };
}

function describe(update: Update): string | undefined {
  if ('live' in update) {
    const { live } = update;
    if (live.type === 'tool_start') return `call ${live.call.id}: ${live.call.name}`;
    if (live.type !== 'retry') return undefined;
    return `retry ${live.attempt} in ${live.delayMs} ms: ${live.cause}`;
  }
  const { entry } = update;
  if (entry.type === 'run') return `run with ${entry.profile?.model ?? 'no model'}`;
  if (entry.type === 'delegation') return `subagent ${entry.agent}`;
  if (entry.type === 'end') return `end: ${entry.outcome} ${entry.message ?? ''}`;
  if (entry.type === 'compaction') {
    return `compacted by ${entry.strategy}: ${entry.before} to ${entry.after} tokens`;
  }
  if (entry.type !== 'message' || entry.ms === undefined) return undefined;
  const [first] = entry.message.blocks;
  if (first?.type === 'tool_result') return `call ${first.callId}: ${first.status}, ${entry.ms} ms`;
  return `step: ${entry.ms} ms, ${JSON.stringify(entry.message.usage ?? 'no usage')}`;
}
