import { existsSync } from 'node:fs';

export async function measure({ root }) {
  const loading = process.cpuUsage();
  const { cruise } = await import('dependency-cruiser');
  const { default: extractTSConfig } =
    await import('dependency-cruiser/config-utl/extract-ts-config');
  process.chdir(root);
  const hasConfig = existsSync('tsconfig.json');
  const start = process.cpuUsage();
  const { output } = await cruise(
    ['.'],
    {
      tsPreCompilationDeps: true,
      doNotFollow: { path: 'node_modules' },
      skipAnalysisNotInRules: true,
      ...(hasConfig && { ruleSet: { options: { tsConfig: { fileName: 'tsconfig.json' } } } }),
    },
    { exportsFields: ['exports'], conditionNames: ['import', 'require', 'default'] },
    hasConfig ? { tsConfig: extractTSConfig('tsconfig.json') } : {},
  );
  const [cpu, loaded] = [loading, start]
    .map((since) => process.cpuUsage(since))
    .map(({ user, system }) => (user + system) / 1000);
  const imports = output.modules.map(({ source, dependencies }) => [
    source,
    dependencies.filter((each) => !each.couldNotResolve).map(({ resolved }) => resolved),
  ]);
  return { cpu, loaded, imports: Object.fromEntries(imports) };
}
