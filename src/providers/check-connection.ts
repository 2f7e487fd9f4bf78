import * as l10n from '@vscode/l10n';
import { getErrorMessage } from '../kernel/events';
import { createResult, getCalls, getText, userMessage, type Message } from '../kernel/message';
import { Overflow, type Provider, type Reply, type ToolSpec } from '../kernel/provider';
import { describeModel } from './catalog/discovery';
import type { Facts } from './profile';
import { usesHttp, type Endpoint } from './transport/endpoint';
import { Correctable, ProviderError } from './transport/errors';
import { MIN_WINDOW, OLLAMA_DEFAULT_WINDOW } from './truncation';

/** Above the 4,096 tokens at which servers are known to cut a prompt without a word. */
const LONG_PROMPT_TOKENS = 6000;
const SECRET = '7319';
const TOOL: ToolSpec = {
  name: 'get_code',
  description: 'Returns the code of a door.',
  schema: { type: 'object', properties: { door: { type: 'string' } }, required: ['door'] },
};

export interface CheckResult {
  check: 'server' | 'key' | 'streaming' | 'tools' | 'reasoning' | 'usage' | 'window';
  status: 'passed' | 'warning' | 'failed' | 'skipped';
  /** For anything but a pass, this says what to do. */
  text: string;
  fix?: ProviderError['fix'];
  /** The window that the profile should have and does not. */
  contextWindow?: number;
}

type Verdict = Omit<CheckResult, 'check'>;
type Ask = (messages: Message[], tools?: ToolSpec[]) => Promise<Reply & { deltas: number }>;

const passed = (text: string): Verdict => ({ status: 'passed', text });
const warning = (text: string): Verdict => ({ status: 'warning', text });
const skipped = (text: string): Verdict => ({ status: 'skipped', text });

/** Tries all that a run needs, and stops where going on is pointless. `provider` should not retry. */
export async function* checkConnection(
  endpoint: Endpoint,
  provider: Provider,
  signal: AbortSignal,
): AsyncGenerator<CheckResult> {
  const failed = (error: unknown): Verdict => {
    signal.throwIfAborted();
    const fix = error instanceof ProviderError ? error.fix : undefined;
    return { status: 'failed', text: getErrorMessage(error), fix };
  };
  const ask: Ask = async (messages, tools = []) => {
    let deltas = 0;
    const request = { system: 'Be brief.', tools, messages };
    const reply = await provider.reply(request, {
      signal,
      emit: ({ type }) => type !== 'silence' && deltas++,
    });
    return { ...reply, deltas };
  };

  let first: Awaited<ReturnType<Ask>>;
  try {
    first = await ask([userMessage('Count from one to ten in words.')]);
  } catch (error) {
    const verdict = failed(error);
    if (verdict.fix === 'setKey') yield { check: 'server', ...passed(l10n.t('It answers.')) };
    yield { check: verdict.fix === 'setKey' ? 'key' : 'server', ...verdict };
    return;
  }
  yield { check: 'server', ...passed(l10n.t('It answers.')) };
  yield { check: 'key', ...passed(endpoint.key ? l10n.t('Accepted.') : l10n.t('None is needed.')) };
  yield {
    check: 'streaming',
    ...(first.deltas > 1
      ? passed(l10n.t('The reply came in {0} pieces.', first.deltas))
      : warning(l10n.t('The reply came all at once. Turn off buffering in the server or proxy.'))),
  };
  const { tools, reasoning } = await roundTrip(ask).catch((error: unknown) => ({
    tools: failed(error),
    reasoning: undefined,
  }));
  yield { check: 'tools', ...tools };
  yield { check: 'reasoning', ...(reasoning ?? skipped(l10n.t('There was none to send back.'))) };
  yield {
    check: 'usage',
    ...(first.usage?.input
      ? passed(l10n.t('{0} tokens in, {1} out.', first.usage.input, first.usage.output))
      : warning(
          l10n.t(
            'No token counts are reported, so sizes are estimated and cost is unknown. A newer server may report them.',
          ),
        )),
  };
  const described: Facts = usesHttp(endpoint.profile)
    ? await describeModel(endpoint, signal).catch(() => ({}))
    : { contextWindow: endpoint.profile.contextWindow };
  const verdict = described.contextWindow
    ? Promise.resolve(judgeWindow(described.contextWindow, endpoint, described.truncates))
    : measureWindow(ask, endpoint);
  yield { check: 'window', ...(await verdict.catch(failed)) };
}

async function roundTrip(ask: Ask): Promise<{ tools: Verdict; reasoning?: Verdict }> {
  const question = userMessage('Call get_code for the door "front", then tell me the code.');
  const reply: Message = { role: 'assistant', blocks: (await ask([question], [TOOL])).blocks };
  const results = getCalls(reply).map((call) => createResult(call, 'ok', `The code is ${SECRET}.`));
  if (results.length === 0) {
    const text = l10n.t(
      'The model did not call the tool. Select a model trained for tools, and start llama.cpp with --jinja or vLLM with --enable-auto-tool-choice.',
    );
    return { tools: { status: 'failed', text, fix: 'selectModel' } };
  }
  const { blocks } = await ask([question, reply, { role: 'user', blocks: results }], [TOOL]);
  const reasoned = reply.blocks.some((block) => block.type !== 'text' && block.opaque);
  return {
    tools: getText({ blocks }).includes(SECRET)
      ? passed(l10n.t('The model called a tool and used its result.'))
      : warning(l10n.t('The model called a tool but ignored its result. Try a larger model.')),
    reasoning: reasoned ? passed(l10n.t('It was sent back and accepted.')) : undefined,
  };
}

function judgeWindow(real: number, { profile }: Endpoint, cutsSilently = false): Verdict {
  const correction = profile.contextWindow === real ? {} : { contextWindow: real };
  if (real < MIN_WINDOW) {
    const text = cutsSilently
      ? l10n.t(
          'The server keeps only about {0} tokens and silently drops the rest, so the model forgets its task. Restart Ollama with OLLAMA_CONTEXT_LENGTH=32768, or set num_ctx in a Modelfile, then check again.',
          real,
        )
      : l10n.t(
          '{0} tokens leave little room for files. Give the model a larger context on the server.',
          real,
        );
    return { status: cutsSilently ? 'failed' : 'warning', text, ...correction };
  }
  if (!profile.contextWindow || profile.contextWindow === real) {
    return passed(l10n.t('{0} tokens.', real));
  }
  const text = l10n.t(
    'The server has {0} tokens, but the profile says {1}. Correct its contextWindow.',
    real,
    profile.contextWindow,
  );
  return { status: profile.contextWindow > real ? 'failed' : 'warning', text, ...correction };
}

/** For a server that does not say: sends a long prompt and sees how much of it was counted. */
async function measureWindow(ask: Ask, endpoint: Endpoint): Promise<Verdict> {
  try {
    const { usage } = await ask([userMessage(`${'word '.repeat(LONG_PROMPT_TOKENS)}\nSay OK.`)]);
    if (!usage?.input) return skipped(l10n.t('Unknown. Set contextWindow in the profile.'));
    if (usage.input <= OLLAMA_DEFAULT_WINDOW) return judgeWindow(usage.input, endpoint, true);
    const text = l10n.t('A prompt of {0} tokens arrived whole.', usage.input);
    if (endpoint.profile.contextWindow) return passed(text);
    return warning(`${text} ${l10n.t('The limit is unknown. Set contextWindow in the profile.')}`);
  } catch (error) {
    if (!(error instanceof Overflow)) throw error;
    const kept = error.cause instanceof Correctable && error.cause.lesson.facts.contextWindow;
    if (kept) return judgeWindow(kept, endpoint, true);
    const advice = l10n.t('Give the model a larger context, and set contextWindow in the profile.');
    return { status: 'failed', text: `${error.message} ${advice}`, fix: 'openSettings' };
  }
}
