import { fileURLToPath } from 'node:url';
import * as l10n from '@vscode/l10n';
import type { ReadTracker } from '../../files/read-tracker';
import { readGitChanges, type GitChanges } from './git-diff';
import type { Block } from '../../kernel/message';
import type { ToolContext, ToolOutput } from '../../kernel/tool';
import type { Attachment } from '../../conversation/store/draft';
import { describeKnownProblems } from '../../tools/code/analyze-code';
import { listDirectoryTool } from '../../tools/read/list-directory';
import { readFileTool } from '../../tools/read/read-file';
import type { Project } from '../project';

const READ_MS = 10_000;

interface Sources {
  project: Project;
  /** Learns of what is attached, so that a file that went whole counts as read. */
  readings: ReadTracker;
  /** The last command in the user's terminal, with its output. */
  readTerminal?: () => Promise<string>;
  maxResultChars: number;
}

/** Mentions are read when they are sent, by the agent's own tools and within their limits. */
export async function readAttachments(
  attachments: Attachment[],
  sources: Sources,
): Promise<Block[]> {
  const reading = attachments.map(async (attachment): Promise<Block[]> => {
    if (attachment.kind === 'image') {
      return [{ type: 'image', mediaType: attachment.mediaType, base64: attachment.base64 }];
    }
    const { text, images = [] } = await readAttachment(attachment, sources);
    const { label, topic } = attachment;
    return [
      { type: 'text', origin: 'attachment', label, text, ...(topic && { topic }) },
      ...images,
    ];
  });
  return (await Promise.all(reading)).flat();
}

/** A diff may take twice the room of a tool's result, as it is the subject of the request. */
export async function readChanges(
  scope: 'uncommitted' | 'branch',
  { project, maxResultChars }: Pick<Sources, 'project' | 'maxResultChars'>,
): Promise<GitChanges> {
  if (!project.trusted())
    throw new Error(l10n.t('Trust this workspace to let Loupe run git in it.'));
  const { reader } = project.files();
  const options = { scope, maxChars: 2 * maxResultChars, env: project.app.host.env };
  const { text, base } = await readGitChanges(reader, options);
  return { text: await project.shell.withholdSecrets(text), base };
}

async function readAttachment(
  attachment: Exclude<Attachment, { kind: 'image' }>,
  sources: Sources,
): Promise<ToolOutput> {
  const { readings, readTerminal, maxResultChars } = sources;
  const { reader } = sources.project.files();
  const context = { workspace: () => reader, readings, maxResultChars };
  const call: ToolContext = {
    callId: 'attachment',
    signal: AbortSignal.timeout(READ_MS),
    output: () => undefined,
    untimed: (waiting) => waiting,
  };
  const headed = (heading: string, output: ToolOutput) => ({
    ...output,
    text: `${heading}:\n${output.text}`,
  });
  switch (attachment.kind) {
    case 'selection':
    case 'paste':
      return attachment;
    case 'terminal':
      return { text: attachment.text ?? (await readTerminal?.()) ?? '(no terminal)' };
    case 'problems':
      return headed('Problems', { text: await describeKnownProblems(reader, maxResultChars) });
    case 'changes': {
      const { text } = await readChanges('uncommitted', sources);
      return headed('Uncommitted changes', { text: text || '(none)' });
    }
    case 'file':
    case 'folder':
    case 'symbol': {
      const { shown: path } = await reader.resolve(fileURLToPath(attachment.uri), {
        exact: true,
      });
      const tool =
        attachment.kind === 'folder' ? listDirectoryTool(context) : readFileTool(context);
      const lines = attachment.kind === 'symbol' && {
        offset: attachment.startLine,
        limit: attachment.endLine - attachment.startLine + 1,
      };
      return headed(path, await tool.run({ path, ...lines }, call));
    }
  }
}
