import { createApp } from '../../src/app/app';
import { send } from '../../src/app/messages/send';
import type { Conversation } from '../../src/conversation/conversation';
import type { Reply, Request } from '../../src/kernel/provider';
import type { Call } from '../support/app';
import { createTestHost } from '../support/host';
import { Folder } from './folder';
import { demand, Oracle } from './oracle';

/** Gives a run's calls one by one, and is told each one's result. */
export type Model = AsyncGenerator<Call, void, string>;

/** One of the user's two conversations, or the fork that has taken its place. */
export interface Tab {
  conversation: Conversation;
  /** The name of the run of each message. */
  runs: string[];
}

/** Loupe over one repository, and all that the test knows of the day so far. */
export class World {
  readonly folder = new Folder();
  readonly oracle = new Oracle(this.folder);
  readonly host = createTestHost({
    profiles: [{ name: 'scripted', provider: 'scripted', model: 'scripted' }],
    edits: 'auto',
    sandbox: 'off',
    secretFiles: [],
  });
  /** Loupe's id of each run, by its name. */
  readonly ids = new Map<string, string>();
  /** The runs that were last undone together with each. */
  readonly groups = new Map<string, string[]>();
  readonly story: string[] = [];
  isTerminalBusy = false;
  private readonly app = createApp(this.host);
  private readonly models = new Map<string, Model>();
  private readonly known = new Set<Conversation>();
  private calls = 0;
  project = this.open();
  readonly tabs: Tab[] = [0, 1].map(() => ({ conversation: this.start(), runs: [] }));

  constructor(private readonly counts: Record<string, number>) {
    this.app.models.register('scripted', { reply: (request) => this.reply(request) });
  }

  get review() {
    return this.project.review;
  }

  count(what: string): void {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  /** Counts it, and adds it to what a failure prints. */
  tell(what: string, detail = ''): void {
    this.count(what);
    this.story.push(`${what} ${detail}`.trim());
  }

  async run(tab: Tab, createModel: (name: string) => Model): Promise<void> {
    const name = `run${this.models.size + 1}`;
    const { conversation } = tab;
    this.models.set(name, createModel(name));
    tab.runs.push(name);
    const sent = await send(this.project, conversation, { text: `Do ${name}.` });
    const { outcome, cause } = await sent.ending;
    demand(outcome === 'done', 'a run failed', `${outcome} ${(cause as Error)?.stack}`);
    this.ids.set(name, conversation.log.entries.findLast((entry) => entry.type === 'run')!.id);
  }

  /** What the card of each run says. */
  listCards() {
    return [...this.ids].flatMap(([name, id]) => {
      const card = this.review.status.getRun(id);
      return card ? { name, ...card } : [];
    });
  }

  /** A conversation in which all that is asked is allowed. */
  start(id?: string): Conversation {
    const conversation = this.project.start({ id });
    if (!this.known.has(conversation)) {
      this.known.add(conversation);
      this.project.start({ id: conversation.log.id, ask: async () => ({ allow: true }) });
    }
    return conversation;
  }

  async restart(): Promise<void> {
    await this.project.dispose();
    this.project = this.open();
    for (const tab of this.tabs) tab.conversation = this.start(tab.conversation.log.id);
  }

  async close(): Promise<void> {
    await this.project.dispose();
    this.folder.remove();
    this.host.remove();
  }

  private open() {
    const roots = [{ name: 'project', path: this.folder.root }];
    return this.app.open({ roots, isTrusted: true, wasTerminalBusy: () => this.isTerminalBusy });
  }

  private async reply({ messages }: Request): Promise<Reply> {
    const blocks = messages.flatMap((message) => message.blocks);
    const asked = blocks.flatMap(
      (it) => (it.type === 'text' && /^Do (run\d+)/.exec(it.text)?.[1]) || [],
    );
    const result = blocks.findLast((block) => block.type === 'tool_result');
    const text = result ? `${result.status}: ${result.text}` : '';
    const { value } = await this.models.get(asked.at(-1)!)!.next(text);
    if (!value) return { blocks: [{ type: 'text', text: 'Done.' }], stop: 'end' };
    const [name, input] = [value[0], JSON.stringify(value[1])];
    return { blocks: [{ type: 'tool_call', id: `c${++this.calls}`, name, input }], stop: 'end' };
  }
}
