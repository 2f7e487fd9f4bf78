/** By extension or, for a file without one, by name. */
const LANGUAGES: Record<string, string> = {
  C: 'c h',
  'C#': 'cs',
  'C++': 'cc cpp cxx hh hpp hxx',
  Clojure: 'clj cljs cljc',
  CSS: 'css scss sass less',
  Dart: 'dart',
  Data: 'csv tsv jsonl parquet',
  Docker: 'dockerfile',
  Elixir: 'ex exs',
  Erlang: 'erl hrl',
  'F#': 'fs fsx',
  Go: 'go',
  Haskell: 'hs',
  HTML: 'html htm',
  Images: 'png jpg jpeg gif webp svg ico',
  Java: 'java',
  JavaScript: 'js jsx mjs cjs',
  JSON: 'json jsonc',
  Julia: 'jl',
  Jupyter: 'ipynb',
  Kotlin: 'kt kts',
  Lua: 'lua',
  Make: 'makefile mk cmake',
  Markdown: 'md mdx',
  'Objective-C': 'm mm',
  OCaml: 'ml mli',
  Perl: 'pl pm',
  PHP: 'php',
  PowerShell: 'ps1 psm1',
  Python: 'py pyi',
  R: 'r',
  Ruby: 'rb',
  Rust: 'rs',
  Scala: 'scala',
  Shell: 'sh bash zsh',
  SQL: 'sql',
  Svelte: 'svelte',
  Swift: 'swift',
  Terraform: 'tf',
  Text: 'txt rst adoc',
  TOML: 'toml',
  TypeScript: 'ts tsx mts cts',
  Vue: 'vue',
  XML: 'xml',
  YAML: 'yaml yml',
  Zig: 'zig',
};

const MANIFESTS = new Set(
  `package.json deno.json pyproject.toml setup.py requirements.txt Pipfile Cargo.toml go.mod pom.xml
  build.gradle build.gradle.kts build.sbt Gemfile composer.json mix.exs pubspec.yaml Package.swift
  CMakeLists.txt Makefile meson.build build.zig Dockerfile compose.yaml docker-compose.yml`.split(
    /\s+/,
  ),
);

const NOT_PROGRAMS = new Set(
  'CSS Data Docker HTML Images JSON Make Markdown Other Text TOML XML YAML'.split(' '),
);

const BY_ENDING = new Map(
  Object.entries(LANGUAGES).flatMap(([language, endings]) =>
    endings.split(' ').map((ending) => [ending, language]),
  ),
);

export function getLanguage(path: string): string {
  const ending = path.slice(Math.max(path.lastIndexOf('.'), path.lastIndexOf('/')) + 1);
  return BY_ENDING.get(ending.toLowerCase()) ?? 'Other';
}

export function isProgram(path: string): boolean {
  return !NOT_PROGRAMS.has(getLanguage(path));
}

export function isManifest(path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return MANIFESTS.has(name) || /\.(sln|[cf]sproj|gemspec|cabal)$/.test(name);
}

export function isEntryPoint(path: string): boolean {
  return (
    /(^|\/)(main|__main__|index|app|server|cli|extension|manage|program|lib)\.\w+$/i.test(path) &&
    /\.([cm]?[jt]sx?|py|go|rs|java|kt|cs|c|cc|cpp|rb|php|swift|dart|zig|html)$/.test(path) &&
    !/(^|\/)(tests?|__tests__|fixtures|examples?|docs?)\//.test(path)
  );
}

/** Other people's code, which would swamp the map of a folder that has no ignore file. */
export function isInstalled(path: string): boolean {
  return /(^|\/)(node_modules|site-packages|__pycache__|\.venv)\//.test(path);
}

export function isStylesheet(path: string): boolean {
  return getLanguage(path) === 'CSS';
}

/** JavaScript, TypeScript, or a component that holds them in `<script>`. */
export function isScript(path: string): boolean {
  return /\.([cm]?[jt]s|[jt]sx|vue|svelte)$/i.test(path);
}
