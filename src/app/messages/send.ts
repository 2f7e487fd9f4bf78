import * as l10n from '@vscode/l10n';
import { hasEditTool, type Agent } from '../../agents/agent';
import type { Conversation } from '../../conversation/conversation';
import type { Attachment, Draft } from '../../conversation/store/draft';
import { ReadTracker } from '../../files/read-tracker';
import type { Block } from '../../kernel/message';
import type { Ending } from '../../kernel/scheduler';
import { getMaxResultChars } from '../../tools/context';
import type { Project } from '../project';
import { attachPlace, findTypedMentions } from './mentions';
import { readAttachments } from './read-attachments';

const MAX_MESSAGE_CHARS = 1_000_000;

/** The message is in the log. */
export interface Sent {
  /** Never rejects. */
  ending: Promise<Ending>;
}

/** What the user has on screen, where the host can see it. */
export interface Screen {
  /** The active file and selection, unless `attached` or the conversation has them already. */
  describeEditor?: (attached: Attachment[]) => Promise<Attachment | undefined>;
  readTerminal?: () => Promise<string>;
}

/** Every message goes through here. Throws, storing nothing, for one that cannot be sent. */
export async function submit(
  project: Project,
  conversation: Conversation,
  blocks: Block[],
): Promise<Sent> {
  const { models } = project.app;
  const profile = findAgent(project, conversation)?.profile;
  if (models.abilities(profile).vision === false && blocks.some(({ type }) => type === 'image')) {
    const model = profile ?? models.active()?.model ?? '';
    throw new Error(l10n.t('{0} cannot see images. Choose a model that can.', model));
  }
  if (!blocks.length) throw new Error(l10n.t('Type a message first.'));
  const size = blocks.reduce((sum, block) => sum + ('text' in block ? block.text.length : 0), 0);
  if (size > MAX_MESSAGE_CHARS) {
    throw new Error(
      l10n.t(
        'A message can hold {0} characters. Save the text in a file, and mention that.',
        MAX_MESSAGE_CHARS,
      ),
    );
  }
  await project.review.prepareToSend(conversation);
  return { ending: conversation.send({ role: 'user', blocks }) };
}

/** Sends the text as it is, with the attachments as they read now. */
export async function send(
  project: Project,
  conversation: Conversation,
  { text, attachments = [] }: { text: string; attachments?: Attachment[] },
  { readTerminal }: Screen = {},
): Promise<Sent> {
  const profile = findAgent(project, conversation)?.profile;
  const blocks = await readAttachments(attachments, {
    project,
    // A queued message may yet be removed.
    readings: conversation.running ? new ReadTracker() : conversation.thread.readings,
    readTerminal,
    maxResultChars: getMaxResultChars(project.app.models.abilities(profile).contextWindow),
  });
  if (text.trim()) blocks.push({ type: 'text', text });
  return submit(project, conversation, blocks);
}

/**
 * Sends what the user typed: `@path` attaches a file, `/agent` chooses that agent, and `/skill`
 * attaches that skill. Undefined if nothing is left to send.
 */
export async function sendTyped(
  project: Project,
  conversation: Conversation,
  draft: Draft,
  screen: Screen = {},
): Promise<Sent | undefined> {
  const { agents, skills } = project.customizations;
  const attachments = await gatherAttachments(project, draft, screen);
  const [, name, rest = ''] = /^\/(\S+)\s*(.*)$/s.exec(draft.text.trim()) ?? [];
  if (agents.some((agent) => agent.name === name)) {
    conversation.choose(conversation.state.mode, name);
    return rest ? send(project, conversation, { text: rest, attachments }, screen) : undefined;
  }
  const skill = skills.find((each) => each.name === name);
  if (skill) attachments.push(attachPlace(await project.files().reader.resolve(skill.path)));
  return send(project, conversation, { text: draft.text, attachments }, screen);
}

/** Starts on the plan as it stands, which the user may have edited. */
export async function implementPlan(
  project: Project,
  conversation: Conversation,
): Promise<Sent | undefined> {
  const { plan, agent } = conversation.state;
  if (!plan || conversation.running) return undefined;
  conversation.choose('agent', hasEditTool(findAgent(project, conversation)) ? agent : undefined);
  const text = `The plan, as the user approved it:\n${plan}`;
  const attachments: Attachment[] = [{ kind: 'paste', id: 'plan', label: l10n.t('Plan'), text }];
  return send(project, conversation, { text: l10n.t('Implement the plan.'), attachments });
}

/** The one that the conversation has chosen by name, if any. */
export function findAgent({ customizations }: Project, { state }: Conversation): Agent | undefined {
  return customizations.agents.find(({ name }) => name === state.agent);
}

/** The chips, the mentions that were typed in full, and what the editor shows. */
async function gatherAttachments(project: Project, { text, attachments }: Draft, screen: Screen) {
  const typed = await findTypedMentions(text, project.files().reader);
  const isChip = (mention: Attachment) =>
    attachments.some(
      ({ id, kind }) => id === mention.id || (kind === 'terminal' && kind === mention.kind),
    );
  const all = [...attachments, ...typed.filter((mention) => !isChip(mention))];
  const shown = await screen.describeEditor?.(all);
  return shown ? [shown, ...all] : all;
}
