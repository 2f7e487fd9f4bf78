import type { DiagramFile } from '../../../protocol/diagram';

export const MAX_BOXES = 20;
/** With fewer boxes than this, a folder that fits is shown open. */
const FEW_BOXES = 6;
/** A folder is not opened to show fewer of its parts than this. */
const MIN_ROOM = 8;

export interface Box {
  id: string;
  /** `rest` holds what has no room in a folder. */
  kind: 'file' | 'folder' | 'rest';
  /** From the mapped folder. For `rest`, the folder's. */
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
  let boxes = split(files, MAX_BOXES);
  for (;;) {
    const [largest] = boxes
      .filter(({ kind }) => kind === 'folder')
      .sort((a, b) => b.files.length - a.files.length);
    // A box that holds most of the code, as `src` does, would say nothing.
    const isMost = largest && largest.files.length > files.length / 2;
    if (!largest || !(isMost || boxes.length < FEW_BOXES)) return boxes;
    const room = MAX_BOXES - boxes.length + 1;
    const parts = split(largest.files, room);
    const fits = parts.every(({ kind }) => kind !== 'rest');
    const hasFolders = parts.some(({ kind }) => kind === 'folder');
    if (!fits && !(isMost && room >= MIN_ROOM && (hasFolders || boxes.length < FEW_BOXES))) {
      return boxes;
    }
    boxes = [...boxes.filter((box) => box !== largest), ...parts];
  }
}

/** One box for each file and folder directly in the files' folder, the most important first. */
function split(files: DiagramFile[], room: number): Box[] {
  const folder = findCommonFolder(files);
  const start = folder ? folder.length + 1 : 0;
  const groups = new Map<string, DiagramFile[]>();
  for (const file of files) {
    const [name = ''] = file.path.slice(start).split('/', 1);
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name)!.push(file);
  }
  const boxes = [...groups.values()]
    .map((members) => ({ members, weight: members.reduce((sum, { rank }) => sum + rank, 0) }))
    .sort((a, b) => b.weight - a.weight)
    .map(({ members }): Box => {
      const [only, other] = members;
      if (only && !other) return { id: only.path, kind: 'file', path: only.path, files: members };
      const path = findCommonFolder(members);
      return { id: `${path}/`, kind: 'folder', path, files: members };
    });
  if (boxes.length <= room) return boxes;
  const rest = boxes.splice(room - 1).flatMap((box) => box.files);
  rest.sort((a, b) => b.rank - a.rank);
  return [...boxes, { id: `${folder}//`, kind: 'rest', path: folder, files: rest }];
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
