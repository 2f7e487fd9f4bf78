import { delimiter, isAbsolute, join } from 'node:path';
import which from 'which';

/** The editor's own ripgrep, whose place is not an API and has moved, or else the one on PATH. */
export async function findRipgrep(
  appRoot: string | undefined,
  searchPath = process.env.PATH ?? '',
): Promise<string | undefined> {
  const { platform, arch } = process;
  const name = platform === 'win32' ? 'rg.exe' : 'rg';
  const packages = [
    'ripgrep/bin',
    `ripgrep-universal/bin/${platform}-${arch}`,
    `ripgrep-${platform}-${arch}/bin`,
  ];
  const bundled = ['node_modules', 'node_modules.asar.unpacked'].flatMap((modules) =>
    appRoot ? packages.map((folder) => join(appRoot, modules, '@vscode', folder)) : [],
  );
  // A relative entry on PATH would let a repository supply the program.
  for (const folder of [...bundled, ...searchPath.split(delimiter).filter(isAbsolute)]) {
    const program = await which(join(folder, name), { nothrow: true });
    if (program) return program;
  }
  return undefined;
}
