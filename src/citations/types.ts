/** What an answer says is at a citation. */
export interface Claim {
  /** Without its qualifiers: `run` for `Flask.run()`. */
  name: string;
  written: 'call' | 'code' | 'prose';
  /** As in "calls `run`", where the place may be the caller's. */
  isUse?: true;
  /** The sentence's other names and plain words. The citation may be meant for one of them. */
  code: string[];
  words: string[];
}

export interface Check {
  id: number;
  /** `path`, `path:line` or `path:line-line`. */
  citation: string;
  claim?: Claim;
}

/** `target` is the citation with its whole path. */
export type Verdict =
  | { kind: 'holds'; target: string }
  | { kind: 'notFound' }
  /** The path fits several files, and nothing tells which is meant. */
  | { kind: 'ambiguous' }
  /** `instead` cites where the symbol is, if that is known. */
  | { kind: 'notHere'; target?: string; instead?: string };

export interface PreviewLine {
  number: number;
  text: string;
  isCited: boolean;
}

export type CitationRequest =
  | { type: 'checkCitations'; checks: Check[] }
  | { type: 'previewCitation'; citation: string }
  /** With `among`, all the citations of its answer, the user can step to the others. */
  | { type: 'open'; citation: string; among?: string[] };

export type CitationReply =
  | { type: 'citations'; verdicts: Record<number, Verdict> }
  | { type: 'citationPreview'; citation: string; lines: PreviewLine[] };
