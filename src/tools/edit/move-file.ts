import * as z from 'zod/mini';
import { relocate, type Move, type MoveRequest, type Workspace } from '../../changes/change';
import { isScript } from '../../files/file-kinds';
import type { Place } from '../../files/paths';
import { getGrammar } from '../../map/grammars';
import type { FileToolContext } from '../context';
import { defineBatchTool, defineInput, type ToolDefinition } from '../define-tool';
import { createOutput, describeEdit, diffEdit } from './apply-changes';
import { listFiles } from './delete-file';
import { ErrorCheck } from './error-check';
import { planImports } from './move-imports';

export function moveFileTool(context: FileToolContext): ToolDefinition {
  const { schema, parse } = defineInput({
    input: { from: z.string(), to: z.string() },
    example: { from: 'src/util.ts', to: 'src/lib/util.ts' },
  });
  return defineBatchTool({
    name: 'move_file',
    batch: 'move',
    description: 'Move or rename a file or folder. Updates JS/TS imports.',
    schema,
    parse: ({ input }) => parse(input),
    run: (requests, call) => moveAll(context, context.workspace(call), requests),
  });
}

async function moveAll(context: FileToolContext, workspace: Workspace, requests: MoveRequest[]) {
  const planned = await workspace.planMoves(requests);
  const moves = planned.flatMap((each) => (each instanceof Error ? [] : each));
  if (moves.length === 0) return planned as Error[];
  const sources = await listSources(workspace, moves);
  // This also starts the language server, which must know the project before the move.
  const errors = await ErrorCheck.start(workspace, sources);
  const { edits, gaps } = await planImports(workspace, moves, sources);
  const { moved, followUps, written } = await workspace.move(moves, edits);
  const updates = [...followUps];
  for (const [at, result] of written.entries()) {
    if (result instanceof Error) {
      gaps.push(`${relocate(edits[at]!.place, moves).shown}: ${result.message}`);
    } else {
      context.readings.wrote(result.place, result.before?.text, result.after);
      updates.push(diffEdit(result));
    }
  }
  const open = [...gaps, ...describeOtherLanguages(moves, sources, errors.users)].filter(
    (gap) => !followUps.some(({ path }) => gap.startsWith(`${path}: `)),
  );
  const check = await errors.finish({
    moves: sources.map((place) => ({ from: place.real, to: relocate(place, moves) })),
  });
  // The gaps come first, since a long result loses its end.
  const report = [
    ...(open.length > 0 ? ['Check these, which may still need the new paths:', ...open] : []),
    ...(updates.length > 0 ? ['Updated imports:', ...updates.map(describeEdit)] : []),
  ];
  return planned.map((move) => {
    if (move instanceof Error) return move;
    const file = moved[moves.indexOf(move)]!;
    const text = `Moved ${move.from.shown} to ${move.to.shown}.`;
    if (move !== moves.at(-1)) return createOutput(context, text, [file]);
    return createOutput(context, [text, ...report].join('\n'), [file, ...updates], check);
  });
}

/** The files that move. A later move of a chain starts where nothing is yet. */
async function listSources(workspace: Workspace, moves: Move[]): Promise<Place[]> {
  const sources = new Map<string, Place>();
  for (const { from } of moves) {
    if (!(await workspace.stat(from))) continue;
    for (const place of await listFiles(workspace, from.path)) sources.set(place.real, place);
  }
  return [...sources.values()];
}

/** Their imports are left to their language servers. */
function describeOtherLanguages(
  moves: Move[],
  sources: Place[],
  users: Place[] | undefined,
): string[] {
  const isOther = ({ path }: Place) => getGrammar(path) && !isScript(path);
  if (!sources.some(isOther)) return [];
  if (!users) return ['Importers in other languages than JS/TS were not found. Search for them.'];
  return users
    .filter(isOther)
    .map((place) => relocate(place, moves).shown)
    .map((shown) => `${shown}: It imports what moved, and no language server updated it.`);
}
