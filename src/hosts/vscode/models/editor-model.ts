import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import type { HostModels } from '../../../app/host';
import { abortable } from '../../../common/within';
import { getErrorMessage } from '../../../kernel/events';
import type { Block, Message } from '../../../kernel/message';
import { Overflow, type Provider } from '../../../kernel/provider';
import type { Profile } from '../../../providers/profile';
import { hasImages } from '../../../providers/request';
import { refusesImages } from '../../../providers/transport/classify';
import { ProviderError } from '../../../providers/transport/errors';
import { refuseImages } from '../../../providers/transport/explain';
import {
  createHistoryConverter,
  formatResult,
  liftImages,
  parseCallInput,
} from '../../../providers/wire/history';

/** Images joined the stable API after the oldest editor that Loupe runs in. */
const FIRST_WITH_IMAGES = '1.106';

interface ImageApi {
  LanguageModelDataPart: { image(data: Uint8Array, mime: string): vscode.LanguageModelTextPart };
}

// Some providers read only the text of a result, so its images follow it as the user's.
const history = createHistoryConverter(({ role, blocks }): Message[] => {
  const lifted = liftImages(blocks);
  return [{ role, blocks }, ...(lifted.length > 0 ? [{ role, blocks: lifted }] : [])];
});

export const editorModels: HostModels = {
  takesImages: editorTakesImages,
  async find(name) {
    const model = await findEditorModel(name);
    return {
      contextWindow: model.maxInputTokens > 0 ? model.maxInputTokens : undefined,
      open: (profile) => editorProvider(profile, model),
    };
  },
};

function editorTakesImages(): boolean {
  return vscode.version.localeCompare(FIRST_WITH_IMAGES, 'en', { numeric: true }) >= 0;
}

/** How a profile names one of the editor's models. */
export function editorModelId({ vendor, id }: vscode.LanguageModelChat): string {
  return `${vendor}/${id}`;
}

async function findEditorModel(name: string): Promise<vscode.LanguageModelChat> {
  const models = await vscode.lm.selectChatModels();
  const found = models.find((model) => [editorModelId(model), model.id].includes(name));
  if (found) return found;
  const message = l10n.t(
    'The editor has no model "{0}". Sign in to the extension that provides it, or select another model.',
    name,
  );
  throw new ProviderError(message, { fix: 'selectModel' });
}

/** The editor's stable API has no system role, reasoning, token counts or stop reason. */
function editorProvider(profile: Profile, model: vscode.LanguageModelChat): Provider {
  return {
    async reply({ system, tools, messages }, { signal, emit }) {
      signal.throwIfAborted();
      const vision = editorTakesImages() && profile.vision;
      const turns = history({ ...profile, vision }, messages).map(toChatMessage);
      if (system) turns.unshift(vscode.LanguageModelChatMessage.User(system));
      const options = {
        justification: l10n.t('Loupe answers your requests with this model.'),
        tools: tools.map(({ schema, ...tool }) => ({ ...tool, inputSchema: schema })),
      };
      const blocks: Block[] = [];
      const read = async (token: vscode.CancellationToken) => {
        for await (const part of (await model.sendRequest(turns, options, token)).stream) {
          if (token.isCancellationRequested) break;
          emit({ type: 'silence', ms: 0 });
          if (part instanceof vscode.LanguageModelToolCallPart) {
            const { callId: id, name, input } = part;
            blocks.push({ type: 'tool_call', id, name, input: JSON.stringify(input) });
          } else if (part instanceof vscode.LanguageModelTextPart) {
            const last = blocks.at(-1);
            if (last?.type === 'text') last.text += part.value;
            else blocks.push({ type: 'text', text: part.value });
            emit({ type: 'text', text: part.value });
          }
        }
      };
      try {
        await untilAborted(signal, read);
        return { blocks, stop: 'end' };
      } catch (error) {
        signal.throwIfAborted();
        // Copilot reports the end of a reply's tokens as an error.
        if (/response too long/i.test(getErrorMessage(error))) return { blocks, stop: 'length' };
        throw explain(error, model.name, vision !== false && messages.some(hasImages));
      }
    },
  };
}

/** Does not wait for the other extension to notice its token. */
function untilAborted<T>(
  signal: AbortSignal,
  work: (token: vscode.CancellationToken) => Promise<T>,
) {
  const source = new vscode.CancellationTokenSource();
  const cancel = () => source.cancel();
  signal.addEventListener('abort', cancel);
  return abortable(work(source.token), signal).finally(() => {
    signal.removeEventListener('abort', cancel);
    source.dispose();
  });
}

function toChatMessage({ role, blocks }: Message): vscode.LanguageModelChatMessage {
  const { User, Assistant } = vscode.LanguageModelChatMessageRole;
  return new vscode.LanguageModelChatMessage(
    role === 'user' ? User : Assistant,
    blocks.map(toPart),
  );
}

function toPart(block: Block) {
  if (block.type === 'tool_call') {
    return new vscode.LanguageModelToolCallPart(block.id, block.name, parseCallInput(block));
  }
  if (block.type === 'tool_result') {
    const output = new vscode.LanguageModelTextPart(formatResult(block));
    return new vscode.LanguageModelToolResultPart(block.callId, [output]);
  }
  if (block.type === 'image') {
    const { LanguageModelDataPart } = vscode as unknown as ImageApi;
    return LanguageModelDataPart.image(Buffer.from(block.base64, 'base64'), block.mediaType);
  }
  return new vscode.LanguageModelTextPart(block.type === 'text' ? block.text : '');
}

function explain(error: unknown, model: string, sentImages: boolean): Error {
  const detail = getErrorMessage(error);
  if (sentImages && refusesImages(detail)) return refuseImages(model);
  const transient = /rate.?limit|overloaded|time[d ]*out|network/i.test(detail);
  if (!transient && /token limit|context (length|window)|too long/i.test(detail)) {
    return new Overflow(l10n.t('The request is too large for {0}. ({1})', model, detail));
  }
  const message = l10n.t(
    'The editor could not use {0}. Check that Loupe may use it, or select another model. ({1})',
    model,
    detail,
  );
  return new ProviderError(message, { transient, fix: 'selectModel' });
}
