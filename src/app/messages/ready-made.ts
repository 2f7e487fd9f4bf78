import * as l10n from '@vscode/l10n';
import { prepareAnalysis } from '../../agents/analysis';
import type { Conversation } from '../../conversation/conversation';
import type { Place } from '../../files/paths';
import type { MapOptions } from '../../map/types';
import { getMaxResultChars } from '../../tools/context';
import type { Project } from '../project';
import { readChanges } from './read-attachments';
import { submit, type Sent } from './send';

export interface Started extends Sent {
  conversation: Conversation;
}

export interface GitDiff {
  label: string;
  text: string;
}

/** Draws the map, which needs no model, then starts a read-only conversation with it. */
export async function analyzeFolder(
  project: Project,
  folder: Place,
  options: MapOptions,
): Promise<Started> {
  const { contextWindow } = project.app.models.abilities();
  const { reader } = project.files();
  const { entry, request } = await prepareAnalysis(reader, folder, { contextWindow, ...options });
  options.signal.throwIfAborted();
  const conversation = startReading(project, l10n.t('Analysis of {0}', entry.map.name));
  conversation.log.append({ type: 'map', ...entry });
  return { conversation, ...(await submit(project, conversation, request.blocks)) };
}

/** The uncommitted changes, and the commits of the branch's own, where there are any. */
export async function listGitDiffs(project: Project): Promise<GitDiff[]> {
  const maxResultChars = getMaxResultChars(project.app.models.abilities().contextWindow);
  const uncommitted = await readChanges('uncommitted', { project, maxResultChars });
  const branch = await readChanges('branch', { project, maxResultChars });
  return [
    { label: l10n.t('Uncommitted changes'), text: uncommitted.text },
    { label: l10n.t('This branch against {0}', branch.base ?? ''), text: branch.text },
  ].filter(({ text }) => text);
}

export async function reviewGitDiff(project: Project, { label, text }: GitDiff): Promise<Started> {
  const request = l10n.t(
    'Review these changes. Read the code around them, then list the bugs, risks and missing tests, the worst first, each with its path:line. If you find none, say so.',
  );
  const conversation = startReading(project, l10n.t('Review: {0}', label));
  const sent = await submit(project, conversation, [
    { type: 'text', origin: 'attachment', label, text },
    { type: 'text', text: request },
  ]);
  return { conversation, ...sent };
}

function startReading(project: Project, title: string): Conversation {
  const conversation = project.start();
  conversation.choose('ask');
  conversation.log.append({ type: 'title', title });
  return conversation;
}
