import { posix } from 'node:path';
import * as l10n from '@vscode/l10n';
import { clip } from '../common/clip';
import { placeBelow, type Place } from '../files/paths';
import { resolveAll } from '../files/reader';
import type { Reader } from '../files/types';
import { getErrorMessage } from '../kernel/events';
import { AUTO, DEFAULT_AGENT, type Agent } from './agent';
import { FrontMatter } from './front-matter';
import { noCustomizations, type Customizations } from './customizations';

const AGENT_FOLDER = '.loupe/agents';
const SKILL_FOLDERS = ['.loupe/skills', '.agents/skills', '.claude/skills'];
const MAX_FILES_PER_FOLDER = 100;
const MAX_AGENT_DESCRIPTION_CHARS = 300;
/** As in the Agent Skills format. */
const MAX_SKILL_DESCRIPTION_CHARS = 1_024;
const MAX_INSTRUCTION_CHARS = 32_000;

/** A bad file or folder becomes a warning, and the rest still load. */
export async function loadCustomizations(reader: Reader): Promise<Customizations> {
  const customizations = noCustomizations();
  const load = async (place: Place, take: (text: string) => void) => {
    try {
      const text = await readInstructions(reader, place.path);
      if (text !== undefined) take(text);
    } catch (error) {
      const { line = 1 } = error as { line?: number };
      customizations.warnings.push(`${place.shown}:${line}: ${getErrorMessage(error)}`);
    }
  };
  const list = async (folder: Place, only?: 'folders') => {
    const warn = (text: string) => void customizations.warnings.push(`${folder.shown}: ${text}`);
    const places =
      (await listFolder(reader, folder, only).catch((error) => warn(getErrorMessage(error)))) ?? [];
    if (places.length > MAX_FILES_PER_FOLDER) {
      warn(l10n.t('Only the first {0} entries are used.', MAX_FILES_PER_FOLDER));
    }
    return places.slice(0, MAX_FILES_PER_FOLDER);
  };

  for (const root of reader.roots.length ? await resolveAll(reader) : []) {
    const main = placeBelow(root, 'AGENTS.md');
    await load(main, (text) => void customizations.instructions.push({ path: main.shown, text }));
    for (const place of await list(placeBelow(root, AGENT_FOLDER))) {
      if (!/\.md$/i.test(place.shown)) continue;
      await load(place, (text) => {
        customizations.agents.push(
          parseAgent(new FrontMatter(text), place.shown, customizations.agents),
        );
      });
    }
    for (const folder of SKILL_FOLDERS) {
      for (const below of await list(placeBelow(root, folder), 'folders')) {
        const place = placeBelow(below, 'SKILL.md');
        await load(place, (text) => {
          const identity = readIdentity(
            new FrontMatter(text),
            below.shown,
            MAX_SKILL_DESCRIPTION_CHARS,
          );
          const skill = { ...identity, path: place.shown };
          if (!customizations.skills.some(({ name }) => name === skill.name))
            customizations.skills.push(skill);
        });
      }
    }
  }
  return customizations;
}

export async function readInstructions(reader: Reader, path: string): Promise<string | undefined> {
  const text = (await reader.peek(await reader.resolve(path, { exact: true })))?.text;
  if (!text || text.length <= MAX_INSTRUCTION_CHARS) return text;
  throw new Error(
    l10n.t('It is longer than {0} characters, so it is not used.', MAX_INSTRUCTION_CHARS),
  );
}

async function listFolder(reader: Reader, folder: Place, only?: 'folders'): Promise<Place[]> {
  const place = await reader.resolve(folder.path, { exact: true });
  if (!(await reader.stat(place))?.isFolder) return [];
  const names = (await reader.list(place))
    .filter(({ kind }) => !only || kind !== 'file')
    .map(({ name }) => name);
  return names.sort().map((name) => placeBelow(folder, name));
}

function readIdentity(fields: FrontMatter, path: string, maxChars: number) {
  const name = fields.text('name') || posix.basename(path).replace(/\.md$/i, '');
  if (!/^[\p{L}\p{N}_-]{1,64}$/u.test(name)) {
    throw fields.fault('name', l10n.t('A name may hold only letters, digits, _ and -.'));
  }
  const description = fields.required('description').replace(/\s+/g, ' ');
  return { name, description: clip(description, maxChars) };
}

function parseAgent(fields: FrontMatter, path: string, others: Agent[]): Agent {
  const { name, description } = readIdentity(fields, path, MAX_AGENT_DESCRIPTION_CHARS);
  if (name === AUTO || [DEFAULT_AGENT, ...others].some((other) => other.name === name)) {
    throw fields.fault('name', l10n.t('The name {0} is taken. Choose another.', name));
  }
  const listed = fields.list('tools');
  const tools = listed?.includes('*') ? undefined : listed;
  // Tools of servers and extensions come and go, so only the names of other products are faults.
  const foreign = tools?.find((tool) => /^[A-Z]/.test(tool));
  if (foreign) {
    throw fields.fault(
      'tools',
      l10n.t('{0} is not a tool of Loupe. Use names such as read_file and search.', foreign),
    );
  }
  return { name, description, prompt: fields.body, tools, profile: fields.text('profile') };
}
