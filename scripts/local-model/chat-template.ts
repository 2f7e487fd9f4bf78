import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Template } from '@huggingface/jinja';
import { CACHE } from '../programs';
import { download, listRepository } from './hub';

const OWN_TEMPLATE = 'chat_template.jinja';
const GAP = '\0';

/** One of `templates/`, in the words of the model in `wordedBy` if that is given. */
export async function chatTemplate(name: string, wordedBy?: string): Promise<string> {
  const layout = readFileSync(join(__dirname, 'templates', name), 'utf8');
  return wordedBy ? inOwnWords(layout, await ownTemplate(wordedBy)) : layout;
}

/** Fills a layout's marks with what a model's own template puts round the system text and tools. */
export function inOwnWords(layout: string, own: string): string {
  const messages = [{ role: 'system', content: GAP }];
  const [opening, beforeTools, afterTools] = new Template(own)
    .render({ messages, tools: [GAP], enable_thinking: false })
    .split(GAP);
  if (afterTools === undefined) {
    throw new Error(
      `The model's ${OWN_TEMPLATE} shows no tools. Set LOUPE_MODEL to another model.`,
    );
  }
  return layout
    .replace('@OPENING@', () => opening!)
    .replace('@BEFORE_TOOLS@', () => beforeTools!)
    .replace('@AFTER_TOOLS@', () => afterTools.trimStart());
}

async function ownTemplate(repo: string): Promise<string> {
  const folder = join(CACHE, 'models', repo);
  if (!existsSync(join(folder, OWN_TEMPLATE))) {
    const files = (await listRepository(repo)).filter(({ path }) => path === OWN_TEMPLATE);
    await download(repo, files, folder);
  }
  return readFileSync(join(folder, OWN_TEMPLATE), 'utf8');
}
