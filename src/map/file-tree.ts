/** A folder shows this many folders and this many files, unless the budget has room for more. */
const FIRST_ENTRIES = 30;

/** A file, or a folder if it has children. */
export interface Tree {
  files: number;
  children?: Map<string, Tree>;
}

export function buildTree(paths: readonly string[]): Tree {
  const root: Tree = { files: paths.length };
  for (const path of paths) {
    let folder = root;
    for (const name of path.split('/')) {
      const child = folder.children?.get(name) ?? { files: 0 };
      child.files++;
      (folder.children ??= new Map()).set(name, child);
      folder = child;
    }
  }
  return root;
}

/** Opens folders level by level, the largest first, while they fit in `budget` characters. */
export function drawTree(root: Tree, budget: number): string {
  const opened = new Map<Tree, Row[]>();
  let room = budget;
  const open = (folder: Tree, depth: number, most: number) => {
    const rows = listRows(folder, depth, most);
    const cost = measureRows(rows) - measureRows(opened.get(folder) ?? []);
    if (cost <= room) {
      room -= cost;
      opened.set(folder, rows);
    } else if (most > 1 && opened.size === 0) {
      open(folder, depth, most >> 1);
    }
  };
  const queue = [{ folder: root, depth: 0 }];
  for (const { folder, depth } of queue) {
    open(folder, depth, FIRST_ENTRIES);
    const inner = (opened.get(folder) ?? []).flatMap(({ tree }) => (tree?.children ? tree : []));
    for (const tree of inner.sort((a, b) => b.files - a.files)) {
      queue.push({ folder: tree, depth: depth + 1 });
    }
  }
  for (const { folder, depth } of queue) if (opened.has(folder)) open(folder, depth, budget);
  const draw = (folder?: Tree): string[] =>
    ((folder && opened.get(folder)) ?? []).flatMap(({ text, tree }) => [text, ...draw(tree)]);
  return draw(root).join('\n');
}

interface Row {
  text: string;
  tree?: Tree;
}

function listRows(folder: Tree, depth: number, most: number): Row[] {
  const indent = '  '.repeat(depth);
  const entries = [...(folder.children ?? [])].sort(([a], [b]) => (a < b ? -1 : 1));
  const folders = entries.filter(([, tree]) => tree.children).slice(0, most);
  const files = entries.filter(([, tree]) => !tree.children).slice(0, most);
  const more = entries.length - folders.length - files.length;
  return [
    ...folders.map(([name, tree]) => ({
      text: `${indent}${name}/ (${countFiles(tree.files)})`,
      tree,
    })),
    ...files.map(([name]) => ({ text: indent + name })),
    ...(more > 0 ? [{ text: `${indent}… ${more} more` }] : []),
  ];
}

function measureRows(rows: Row[]): number {
  return rows.reduce((sum, { text }) => sum + text.length + 1, 0);
}

export function countFiles(count: number): string {
  return count === 1 ? '1 file' : `${count} files`;
}
