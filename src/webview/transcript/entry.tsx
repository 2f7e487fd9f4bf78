import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { getTypedText, type Block, type Compaction, type Message } from '../../protocol';
import { MapCard } from '../map/map-card';
import { LongText } from '../markdown/long-text';
import { Button, Fold, Icon, Line, Output } from '../ui/controls';
import { formatAgentName, formatCount } from '../ui/labels';
import { JobEndView } from './cards/command';
import { listNews, type ShownEntry } from './rows';

interface EntryProps {
  entry: ShownEntry;
  index: number;
  nested: boolean;
}

export function EntryView({ entry, index, nested }: EntryProps): VNode {
  switch (entry.type) {
    case 'message':
      return <UserMessage message={entry.message} index={nested ? undefined : index} />;
    case 'map':
      return <MapCard map={entry.map} />;
    case 'compaction':
      return <CompactionView {...entry} />;
    case 'notice':
      return <Line icon="info">{entry.text}</Line>;
    case 'job':
      return <JobEndView end={entry.end} output={entry.output} />;
    case 'run':
      return (
        <Line icon="agent">
          {entry.agent
            ? l10n.t('Auto chose {0}', formatAgentName(entry.agent))
            : l10n.t('Auto chose the default agent')}
        </Line>
      );
  }
}

function UserMessage({ message, index }: { message: Message; index?: number }): VNode {
  const text = getTypedText(message);
  const chips = message.blocks.flatMap((block) => renderChip(block) ?? []);
  return (
    <>
      {listNews(message).map((label) => (
        <Line icon="info">{label}</Line>
      ))}
      {(text || chips.length > 0) && (
        <div class="user">
          <div class="bubble">
            <span class="unseen">{index === undefined ? l10n.t('Task:') : l10n.t('You:')}</span>
            {text && (
              <div class="typed" dir="auto">
                <LongText text={text} />
              </div>
            )}
            {chips.length > 0 && <div class="chips">{chips}</div>}
          </div>
          {index !== undefined && (
            <div class="actions">
              <Button
                label={l10n.t('Go Back to Here')}
                icon="discard"
                does={{ type: 'goBack', index }}
              />
              <Button label={l10n.t('Edit in a Fork')} icon="edit" does={{ type: 'fork', index }} />
            </div>
          )}
        </div>
      )}
    </>
  );
}

function renderChip(block: Block): VNode | undefined {
  if (block.type === 'image') {
    return (
      <img src={`data:${block.mediaType};base64,${block.base64}`} alt={l10n.t('Attached image')} />
    );
  }
  if (block.type !== 'text' || !block.origin || block.origin === 'news') return undefined;
  return (
    <Fold summary={<span class="subject">{block.label ?? l10n.t('Attachment')}</span>}>
      <Output>{block.text}</Output>
    </Fold>
  );
}

function CompactionView({ strategy, kept, before, after, fallback }: Compaction): VNode {
  const written = kept.filter((message) => typeof message !== 'number');
  const summaries = written.flatMap(({ blocks }) =>
    blocks.flatMap((block) =>
      block.type === 'text' && block.origin === 'summary' ? block.text : [],
    ),
  );
  const summary = (
    <>
      <Icon name={fallback ? 'warning' : 'fold'} />
      <span class="verb">{l10n.t('Compacted')}</span>
      <span class="subject">
        {l10n.t('{0} → {1} tokens', formatCount(before), formatCount(after))}
      </span>
    </>
  );
  const hasAttachment = (message: Message) =>
    message.blocks.some((block) => block.type === 'text' && block.origin === 'attachment');
  return (
    <>
      <Fold summary={summary}>
        <p>{l10n.t('Strategy: {0}', strategy)}</p>
        <p>{l10n.t('Messages kept word for word: {0}', kept.length - written.length)}</p>
        {summaries.length > 0 && <Output>{summaries.join('\n\n')}</Output>}
      </Fold>
      {written.some(hasAttachment) && (
        <p class="remark">{l10n.t('An attachment was cut short to fit.')}</p>
      )}
      {fallback && <p class="remark">{fallback}</p>}
    </>
  );
}
