import { existsSync } from 'node:fs';
import { cruise } from 'dependency-cruiser';
import extractTSConfig from 'dependency-cruiser/config-utl/extract-ts-config';

/** The clock starts once it is loaded, so loading TypeScript is not counted against it. */
export async function measure({ root }) {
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
  const { user, system } = process.cpuUsage(start);
  const imports = output.modules.map(({ source, dependencies }) => [
    source,
    dependencies.filter((each) => !each.couldNotResolve).map(({ resolved }) => resolved),
  ]);
  return { cpu: (user + system) / 1000, imports: Object.fromEntries(imports) };
}
