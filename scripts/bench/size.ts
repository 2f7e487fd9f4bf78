import { statSync } from 'node:fs';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { said, startRig } from '../../test/support/conversations';
import { packageExtension } from '../package';
import { scratchFolder } from '../programs';
import type { Row } from './table';

let packaged: Promise<string> | undefined;

/** The path of the working tree's `.vsix`, which is built once. */
export function vsix(): Promise<string> {
  const file = join(scratchFolder('bench'), 'loupe.vsix');
  return (packaged ??= packageExtension(file).then(() => file));
}

export async function size(): Promise<Row[]> {
  const rig = await startRig();
  rig.profile = rig.server.profile('openai-compatible');
  rig.server.script({ text: 'Hello.' });
  await rig.conversation.send(said('hi'));
  const { system, body } = rig.server.requests[0]!;
  await rig.close();
  const tokens = countTokens(system) + countTokens(JSON.stringify(body.tools));
  return [
    {
      measure: `Fixed prompt with ${body.tools.length} tools, tokens`,
      value: tokens,
      target: 1500,
    },
    { measure: 'loupe.vsix, KB', value: statSync(await vsix()).size / 1000, target: 3500 },
  ];
}
