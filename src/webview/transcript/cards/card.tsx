import type { ComponentChildren, VNode } from 'preact';
import { isRecord, tryParse } from '../../../common/json';
import type { ToolCall, ToolResult } from '../../../protocol';
import { Output } from '../../ui/controls';

export interface CardProps {
  /** Missing when the page starts between a call and its result. */
  call?: ToolCall;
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

export function drawPlainCard({ call, result, output, failure }: CardProps): Card {
  const body = (
    <>
      {call && !output && <Input call={call} />}
      {(result ?? output) && (
        <div class={result ? undefined : 'tail'}>
          <Output>{result?.text ?? output}</Output>
        </div>
      )}
    </>
  );
  return { figures: failure, body };
}

function Input({ call }: { call: ToolCall }): VNode {
  const input = tryParse(call.input);
  const fields = Object.entries(isRecord(input) ? input : {}).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return <Output>{fields.join('\n') || call.input}</Output>;
}
