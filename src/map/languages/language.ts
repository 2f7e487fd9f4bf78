import type { MapSymbol, Role } from '../types';

export interface Import {
  /** As written, such as `./util`, `os.path` or `crate::io`. */
  target: string;
  /** JavaScript: where the target starts in the text. */
  start?: number;
  /** What it takes from there. */
  names?: string[];
  /** It does not load the target along with this file, so it closes no cycle. */
  lazy?: boolean;
  /** Which of the language's forms it is, if they resolve differently. */
  form?: 'angle' | 'wildcard' | 'global' | 'mod' | 'path';
  /** Rust: the inline modules around it. */
  within?: string[];
  /** The name that the file knows it by or, for a Rust `mod`, the file that `#[path]` names. */
  alias?: string;
}

/** What one file's text says, whatever the other files hold. */
export interface Facts {
  symbols: MapSymbol[];
  imports: Import[];
  /** The packages or namespaces that it declares. */
  scopes?: string[];
  /** The full names of the types that it declares. */
  types?: string[];
  /** Names in its code, such as `a.b`, where a language needs no import to use another file. */
  mentions?: string[];
  /** It can be run as a program. */
  isMain?: boolean;
}

export interface ParsedFile extends Facts {
  /** Absolute, with `/`. */
  path: string;
  /** From the mapped folder. */
  name: string;
  lines: number;
  role: Role;
}

/** Takes what a file's imports resolve to. A path that is not mapped is dropped. */
export interface Links {
  /** `unused` is for a file that only comes with its Go package. */
  addImport(path: string, how: Pick<Import, 'names' | 'lazy'> & { unused?: boolean }): void;
  addSibling(path: string, names: string[]): void;
  addPackage(name: string): void;
}

export interface Resolver {
  link(source: ParsedFile, links: Links): void;
  /** The files that manifests, or the language's own rules, name as ways in. */
  listEntryPoints?(): string[];
}
