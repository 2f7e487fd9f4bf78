import * as l10n from '@vscode/l10n';
import type { ComponentChildren, VNode } from 'preact';
import { isRecord, tryParse } from '../../../common/json';
import type { CallTitle, ToolCall, ToolDetails, ToolResult } from '../../../protocol';
import { Output } from '../../ui/controls';

export interface CardProps {
  /** Missing when the page starts between a call and its result. */
  call?: ToolCall;
  title?: CallTitle;
  result?: ToolResult;
  /** What it has printed, while it runs. */
  output?: string;
  /** The word for a result that is not a success. */
  failure?: string;
}

/** How one kind of result is drawn. */
export interface Card {
  /** At the end of its line. */
  figures?: ComponentChildren;
  /** What unfolds. */
  body: ComponentChildren;
  actions?: ComponentChildren;
}

export function drawPlainCard({ call, title, result, output, failure }: CardProps): Card {
  // The line of a built-in tool says what was asked, and its result shows the rest.
  const showsInput = title?.isOutside || (result ? result.status !== 'ok' : !output);
  const body = (
    <>
      {call && showsInput && <Input call={call} subject={title?.subject} />}
      {result && <Result result={result} mayAdvise={title?.looksAt !== undefined} />}
      {!result && output && (
        <div class="tail">
          {/* A form feed replaces all before it, as when a progress bar is redrawn. */}
          <Output>{output.slice(output.lastIndexOf('\f') + 1)}</Output>
        </div>
      )}
    </>
  );
  return { figures: failure, body };
}

/** Leaves out an input that only repeats the call's line. */
function Input({ call, subject }: { call: ToolCall; subject?: string }): VNode | null {
  const input = tryParse(call.input);
  if (!isRecord(input)) return call.input ? <Output>{call.input}</Output> : null;
  if (Object.values(input).every((value) => value === subject)) return null;
  const fields = Object.entries(input).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return <Output>{fields.join('\n')}</Output>;
}

function Result({ result, mayAdvise }: { result: ToolResult; mayAdvise: boolean }): VNode {
  const { status, text, images = [] } = result;
  switch (status) {
    case 'ok':
    case 'error': {
      const shown = mayAdvise ? omitAdvice(text) : text;
      return (
        <>
          {shown && <Output>{shown}</Output>}
          {images.map(({ mediaType, base64 }) => (
            <img src={`data:${mediaType};base64,${base64}`} alt={l10n.t('Image that was read')} />
          ))}
        </>
      );
    }
    // The text of these tells the model what to do next.
    case 'denied':
      return <p class="note">{describeDenial(result.details as ToolDetails | undefined)}</p>;
    case 'stopped':
      return <p class="note">{l10n.t('The run stopped before this finished.')}</p>;
    case 'unknown':
      return <p class="note">{l10n.t('This was interrupted, and may have taken effect.')}</p>;
  }
}

/** Reads and searches end with lines in brackets that tell the model how to get more. */
function omitAdvice(text: string): string {
  const lines = text.split('\n');
  const last = lines.findLastIndex((line, at) => at === 0 || !/^\[.*\.\]$/.test(line));
  return last === lines.length - 1 ? text : [...lines.slice(0, last + 1), '…'].join('\n');
}

function describeDenial(details: ToolDetails | undefined): string {
  const { reason, rule } = details?.kind === 'denial' ? details : {};
  if (reason) return l10n.t('You denied this: {0}', reason);
  return rule ? l10n.t('Your rules deny "{0}".', rule) : l10n.t('This was not allowed.');
}
