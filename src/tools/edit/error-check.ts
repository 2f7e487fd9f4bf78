import type { Edit, EditDetails, Workspace } from '../../changes/change';
import { clip } from '../../common/clip';
import type { Problem } from '../../files/language-service';
import { isNotebook } from '../../files/notebook';
import type { Place } from '../../files/paths';
import { findDependents } from '../../map/code-map';
import { getGrammar } from '../../map/grammars';
import { findSyntaxErrors } from '../../map/source-text';

const MAX_CHECKED_FILES = 20;
const MAX_CHECKED_USERS = 20;
const MAX_LISTED_ERRORS = 10;
const MAX_ERROR_CHARS = 300;
const MAP_MS = 3_000;
const RE_EXPORT = /^[ \t]*(export\s+(type\s+)?[{*]|pub(\(\w+\))? use\b)/m;

type Found = Pick<Problem, 'line' | 'column' | 'message'> & { path: string };

export interface CheckResult {
  /** For the model. */
  text: string;
  errors: EditDetails['errors'];
}

interface Outcome {
  /** Those that were written. */
  edits?: readonly Edit[];
  /** With each file's old real path. */
  moves?: readonly { from: string; to: Place }[];
  /** Files that were to change too and did not, as when denied. They may use those that did. */
  spared?: readonly Place[];
}

/** The errors that a step's changes cause, in the changed files and in the files that import them. */
export class ErrorCheck {
  private constructor(
    private readonly workspace: Workspace,
    /** The files that import what changes. Undefined if they could not all be found. */
    readonly users: Place[] | undefined,
    /** The files that import it through a re-export, as from an `index.ts`. */
    private readonly furtherUsers: Place[],
    /** By real path. Undefined where no server answered. */
    private readonly earlier: Map<string, Problem[] | undefined>,
  ) {}

  /** Notes the errors that are there before `places` change. */
  static async start(workspace: Workspace, places: readonly Place[]): Promise<ErrorCheck> {
    const own = places.slice(0, MAX_CHECKED_FILES);
    const [users, first] = await Promise.all([
      findUsers(workspace, places),
      checkAll(workspace, own),
    ]);
    const further = await findFurtherUsers(workspace, places, users ?? []);
    const others = [...(users ?? []), ...further].slice(0, MAX_CHECKED_USERS);
    const second = await checkAll(workspace, others);
    return new ErrorCheck(workspace, users, further, new Map([...first, ...second]));
  }

  /** It never rejects. */
  async finish({ edits = [], moves = [], spared = [] }: Outcome): Promise<CheckResult> {
    const { workspace } = this;
    const users = this.users?.concat(this.furtherUsers);
    for (const { from, to } of moves) this.earlier.set(to.real, this.earlier.get(from));
    const changed = [...edits.map(({ place }) => place), ...moves.map(({ to }) => to)];
    const own = changed.slice(0, MAX_CHECKED_FILES);
    const others = users?.slice(0, MAX_CHECKED_USERS) ?? [];
    const left = spared.filter(({ path }) => getGrammar(path));
    const rest = [...left.slice(0, MAX_CHECKED_FILES), ...others];
    // In this order, so that a server has the new text before it is asked about what uses it.
    const later = new Map([
      ...(await checkAll(workspace, own)),
      ...(await checkAll(workspace, rest)),
    ]);
    const created = new Set(edits.filter(({ before }) => !before).map(({ place }) => place.real));
    const answered = [...own, ...rest].filter(({ real }) => later.get(real));
    const isDated = answered.every(({ real }) => created.has(real) || this.earlier.get(real));
    const found: Found[] = answered.flatMap(({ real, shown }) =>
      listNew(this.earlier.get(real) ?? [], later.get(real)!).map((each) => ({
        ...each,
        path: shown,
      })),
    );
    const unanswered = edits
      .slice(0, MAX_CHECKED_FILES)
      .filter(({ place }) => !later.get(place.real));
    found.push(...(await Promise.all(unanswered.map((edit) => this.checkSyntax(edit)))).flat());

    const unchecked = [...changed, ...left, ...(users ?? [])].filter(
      ({ real }) => !later.get(real),
    );
    const checkedUsers = others.filter(({ real }) => later.get(real)).length;
    const listed = found.slice(0, MAX_LISTED_ERRORS).map(({ path, line, column, message }) => ({
      path,
      line,
      column,
      message: clip(message, MAX_ERROR_CHARS),
    }));
    const lines = listed.map(
      (each) => `\n${each.path}:${each.line}:${each.column} ${each.message}`,
    );
    const scope = checkedUsers > 0 ? `, also in the ${checkedUsers} that import what changed` : '';
    const verdict =
      found.length > 0
        ? `${isDated ? 'New errors' : 'Errors, perhaps older'} (${found.length}):${lines.join('')}`
        : answered.length > 0
          ? `No new errors${scope}.`
          : 'Not checked for errors.';
    const gaps = [
      answered.length > 0 && unchecked.length > 0 && `Not checked: ${listPaths(unchecked)}.`,
      answered.length > 0 && !users && 'Files that import what changed were not checked.',
    ];
    const text = [verdict, ...gaps.filter(Boolean)].join('\n');
    return { text, errors: listed.length > 0 ? listed : undefined };
  }

  /** A grammar misreads some valid code, so errors count only in a file that had none before. */
  private async checkSyntax({ place, before, after }: Edit): Promise<Found[]> {
    try {
      const parse = (text: string) => findSyntaxErrors(place.path, text, limit(this.workspace));
      const now = (await parse(after)) ?? [];
      const wasClean = now.length > 0 && (!before || (await parse(before.text))?.length === 0);
      return wasClean ? now.map((each) => ({ ...each, path: place.shown })) : [];
    } catch {
      return [];
    }
  }
}

async function findUsers(workspace: Workspace, places: readonly Place[]) {
  try {
    const source = places.filter(({ path }) => getGrammar(path));
    if (source.length === 0) return [];
    const { direct } = await findDependents(workspace, source, limit(workspace));
    const changed = new Set(places.map(({ real }) => real));
    return direct.filter(({ real }) => !changed.has(real));
  } catch {
    return undefined;
  }
}

/** A file such as `index.ts` only passes names on, and the callers are those that import it. */
async function findFurtherUsers(workspace: Workspace, changed: readonly Place[], users: Place[]) {
  const known = new Set([...changed, ...users].map(({ real }) => real));
  const further: Place[] = [];
  for (let last = users; last.length > 0 && users.length + further.length < MAX_CHECKED_USERS;) {
    const passing: Place[] = [];
    for (const place of last) if (await passesNamesOn(workspace, place)) passing.push(place);
    last = ((await findUsers(workspace, passing)) ?? []).filter(({ real }) => !known.has(real));
    for (const { real } of last) known.add(real);
    further.push(...last);
  }
  return further;
}

async function passesNamesOn(workspace: Workspace, place: Place): Promise<boolean> {
  if (place.path.endsWith('__init__.py')) return true;
  return RE_EXPORT.test((await workspace.peek(place).catch(() => undefined))?.text ?? '');
}

function limit({ signal }: Workspace): AbortSignal {
  return AbortSignal.any([signal, AbortSignal.timeout(MAP_MS)]);
}

async function checkAll(workspace: Workspace, places: readonly Place[]) {
  const checks = places.map(
    async (place) => [place.real, await findErrors(workspace, place)] as const,
  );
  return Promise.all(checks);
}

/** A failed check, or Stop, must not make a written edit look as though it had failed. */
async function findErrors(workspace: Workspace, place: Place): Promise<Problem[] | undefined> {
  try {
    if (isNotebook(place.path)) return undefined;
    const problems = await workspace.language.problems(place);
    return problems?.filter(({ severity }) => severity === 'error');
  } catch {
    return undefined;
  }
}

/** An edit moves lines, so an error counts as old if its message was there before. */
function listNew(earlier: Problem[], later: Problem[]): Problem[] {
  const old = earlier.map(({ message }) => message);
  return later.filter(({ message }) => {
    const at = old.indexOf(message);
    if (at >= 0) old.splice(at, 1);
    return at < 0;
  });
}

function listPaths(places: Place[]): string {
  const more = places.length > 5 ? ` and ${places.length - 5} more` : '';
  return (
    places
      .slice(0, 5)
      .map(({ shown }) => shown)
      .join(', ') + more
  );
}
