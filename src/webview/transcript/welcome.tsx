import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import logo from '../../../media/view.svg' with { type: 'text' };
import type { Status } from '../../protocol';
import { post } from '../host';
import type { Dispatch } from '../state';
import { Button, focusInput, Icon, type IconName } from '../ui/controls';
import './welcome.css';

export function Welcome({ status, dispatch }: { status: Status; dispatch: Dispatch }): VNode {
  const analyze = () => post({ type: 'command', name: 'analyzeFolder' });
  const showMap = () => post({ type: 'command', name: 'showMap' });
  const prompt = (icon: IconName, text: string) => {
    const type = () => {
      dispatch({ type: 'suggest', text });
      focusInput();
    };
    return [icon, text, type] as const;
  };
  const ideas = [
    ['map', l10n.t('Show Map'), showMap] as const,
    ['folder', l10n.t('Analyze This Folder'), analyze] as const,
    prompt('search', l10n.t('Explain how this project starts up')),
    prompt('terminal', l10n.t('Run the tests and fix what fails')),
  ];
  return (
    <div class="welcome">
      <span class="logo" aria-hidden dangerouslySetInnerHTML={{ __html: logo }} />
      <h1>{l10n.t('Take a closer look')}</h1>
      <p>
        {status.model
          ? l10n.t('Ask about your code, or describe a change. Edits can be reviewed and undone.')
          : l10n.t(
              'Choose a model to begin: one on this computer, or a provider with your own key.',
            )}
      </p>
      {!status.model && (
        <Button
          label={l10n.t('Select Model')}
          look="primary"
          does={{ type: 'command', name: 'selectModel' }}
        />
      )}
      <div class="ideas">
        {ideas.map(([icon, text, onClick]) => (
          <button type="button" class="quiet" onClick={onClick}>
            <Icon name={icon} />
            {text}
          </button>
        ))}
      </div>
    </div>
  );
}
