import * as l10n from '@vscode/l10n';
import { h, type ComponentChild } from 'preact';
import { useEffect, useReducer, useRef } from 'preact/hooks';
import { Citation } from '../citations/citation';
import { Icon, memo } from '../ui/controls';
import { Code } from './code';
import { Diagram } from './diagram';
import { Formula } from './formula';
import { parse, type MarkdownBlock, type Markup, type ParsedMarkdown } from './markdown';
import { readPart, START } from './parts';
import './prose.css';

/** A long text is drawn one part in each frame, so that the panel keeps answering. */
export const Prose = memo(({ text }: { text: string }) => {
  const source = text.replace(/\r\n?/g, '\n');
  const drawn = useRef({ source: '', finished: [] as string[], cut: START });
  const [, drawMore] = useReducer<number, void>((count) => count + 1, 0);
  if (source.slice(0, drawn.current.source.length) !== drawn.current.source) {
    drawn.current = { source, finished: [], cut: START };
  }
  const { finished, cut } = drawn.current;
  const { text: newest, next } = readPart(source, cut);
  const parts = [...finished, newest];
  drawn.current = next ? { source, finished: parts, cut: next } : { source, finished, cut };
  useEffect(() => void (next && drawMore()), [next]);
  return (
    <div class="prose" aria-busy={next && true}>
      {parts.map((part, i) => (
        <Part key={i} text={part} isLast={i === parts.length - 1} />
      ))}
    </div>
  );
});

const Part = memo(({ text, isLast }: { text: string; isLast: boolean }) => {
  const parsed = useRef<ParsedMarkdown>(undefined);
  if (parsed.current?.source !== text) parsed.current = parse(text, parsed.current);
  return (
    <div class={isLast ? 'blocks' : 'blocks part'}>
      {parsed.current.blocks.map((block) => (
        <BlockView key={block.start} block={block} />
      ))}
    </div>
  );
});

const BlockView = memo(({ block }: { block: MarkdownBlock }) => <>{draw(block.markup)}</>);

function draw(markup: Markup): ComponentChild {
  if (typeof markup === 'string') return markup;
  switch (markup.kind) {
    case 'element': {
      const drawn = h(markup.tag, { ...markup.attributes }, markup.children.map(draw));
      return markup.tag === 'table' ? h('div', { class: 'table', tabIndex: 0 }, drawn) : drawn;
    }
    case 'citation':
      return <Citation cited={markup.cited}>{markup.children.map(draw)}</Citation>;
    case 'code':
      return <Code info={markup.info} text={markup.text} />;
    case 'diagram':
      return <Diagram text={markup.text} />;
    case 'math':
      return <Formula tex={markup.tex} source={markup.source} display={markup.display} />;
    case 'task':
      return (
        <span class="task" role="img" aria-label={markup.done ? l10n.t('Done') : l10n.t('To do')}>
          {markup.done && <Icon name="check" />}
        </span>
      );
  }
}
