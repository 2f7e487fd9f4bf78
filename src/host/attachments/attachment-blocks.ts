import * as vscode from 'vscode';
import { ReadTracker } from '../../files/read-tracker';
import type { Reader } from '../../files/types';
import type { Block } from '../../kernel/message';
import type { ToolContext } from '../../kernel/tool';
import type { Attachment } from '../../protocol';
import { analyzeCodeTool } from '../../tools/code/analyze-code';
import { getMaxResultChars, type FileToolContext } from '../../tools/context';
import { listDirectoryTool } from '../../tools/read/list-directory';
import { readFileTool } from '../../tools/read/read-file';

const READ_MS = 10_000;

/** Mentions are read when they are sent, by the agent's own tools and within their limits. */
export function readAttachments(
  attachments: Attachment[],
  reader: Reader,
  contextWindow: number,
): Promise<Block[]> {
  const kit: FileToolContext = {
    workspace: () => ({ ...reader, write: () => Promise.reject(new Error('Read-only.')) }),
    readings: new ReadTracker(),
    maxResultChars: getMaxResultChars(contextWindow),
  };
  const call: ToolContext = {
    callId: 'attachment',
    signal: AbortSignal.timeout(READ_MS),
    output: () => undefined,
    untimed: (waiting) => waiting,
  };

  const readContent = async (attachment: Exclude<Attachment, { kind: 'image' }>) => {
    if ('text' in attachment) return attachment.text;
    if (attachment.kind === 'problems') {
      return `Problems:\n${(await analyzeCodeTool(kit).run({ action: 'problems' }, call)).text}`;
    }
    const { shown: path } = await reader.resolve(vscode.Uri.parse(attachment.uri).fsPath);
    const tool = attachment.kind === 'folder' ? listDirectoryTool(kit) : readFileTool(kit);
    const lines = attachment.kind === 'symbol' && {
      offset: attachment.startLine,
      limit: attachment.endLine - attachment.startLine + 1,
    };
    return `${path}:\n${(await tool.run({ path, ...lines }, call)).text}`;
  };

  return Promise.all(
    attachments.map(async (attachment): Promise<Block> => {
      if (attachment.kind === 'image') {
        return { type: 'image', mediaType: attachment.mediaType, base64: attachment.base64 };
      }
      const { label } = attachment;
      return { type: 'text', origin: 'attachment', label, text: await readContent(attachment) };
    }),
  );
}
