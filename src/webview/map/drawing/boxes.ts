import type { DiagramFile } from '../../../protocol/diagram';

export const MAX_BOXES = 20;
/** With fewer boxes than this, a folder that fits is shown open. */
const FEW_BOXES = 6;

export interface Box {
  id: string;
  /** `rest` holds what has no room on its level. */
  kind: 'file' | 'folder' | 'rest';
  /** From the mapped folder. For `rest`, the folder that holds all its files. */
  path: string;
  /** Highest rank first. */
  files: DiagramFile[];
}

/** What is drawn at one time: the box that was opened, and the boxes in it. */
export interface Level {
  opened: Box;
  boxes: Box[];
}

/** The levels from the whole map inwards, for as long as `choose` picks a box that opens. */
export function descend(
  files: DiagramFile[],
  choose: (boxes: Box[], depth: number) => Box | undefined,
): Level[] {
  const levels: Level[] = [];
  let opened: Box | undefined = { id: '/', kind: 'folder', path: '', files };
  while (opened && opened.kind !== 'file') {
    const boxes = divide(opened.files);
    levels.push({ opened, boxes });
    opened = choose(boxes, levels.length - 1);
  }
  return levels;
}

/** Puts each file in exactly one of at most `MAX_BOXES` boxes. */
export function divide(files: DiagramFile[]): Box[] {
  // A box that holds most of the code, as `src` does, would say nothing.
  const isMost = (box?: Box) => (box?.files.length ?? 0) > files.length / 2;
  let boxes = split(files);
  for (;;) {
    const [largest] = boxes
      .filter(({ kind }) => kind === 'folder')
      .sort((a, b) => b.files.length - a.files.length);
    if (!largest) return limit(boxes);
    const opened = [...boxes.filter((box) => box !== largest), ...split(largest.files)];
    const rest = limit(opened).find(({ kind }) => kind === 'rest');
    const isBetter =
      boxes.length < FEW_BOXES ? isMost(largest) || !rest : isMost(largest) && !isMost(rest);
    if (!isBetter) return limit(boxes);
    boxes = opened;
  }
}

/** The most important first, and one box for those that have no room. */
function limit(all: Box[]): Box[] {
  const weights = new Map(
    all.map((box) => [box, box.files.reduce((sum, { rank }) => sum + rank, 0)]),
  );
  const boxes = all.toSorted((a, b) => weights.get(b)! - weights.get(a)!);
  if (boxes.length <= MAX_BOXES) return boxes;
  const rest = boxes.splice(MAX_BOXES - 1).flatMap((box) => box.files);
  const path = findCommonFolder(rest.sort((a, b) => b.rank - a.rank));
  return [...boxes, { id: `${path}//`, kind: 'rest', path, files: rest }];
}

/** One box for each file and folder directly in the files' folder. */
function split(files: DiagramFile[]): Box[] {
  const folder = findCommonFolder(files);
  const start = folder ? folder.length + 1 : 0;
  const groups = new Map<string, DiagramFile[]>();
  for (const file of files) {
    const [name = ''] = file.path.slice(start).split('/', 1);
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name)!.push(file);
  }
  return [...groups.values()].map((members) => {
    const [only, other] = members;
    if (only && !other) return { id: only.path, kind: 'file', path: only.path, files: members };
    const path = findCommonFolder(members);
    return { id: `${path}/`, kind: 'folder', path, files: members };
  });
}

export function findCommonFolder(files: DiagramFile[]): string {
  let folder = getParent(files[0]?.path ?? '');
  for (const { path } of files) {
    while (folder && !path.startsWith(`${folder}/`)) folder = getParent(folder);
  }
  return folder;
}

export function getParent(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function getName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
