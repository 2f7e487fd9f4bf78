import assert from 'node:assert/strict';
import strings from '../../l10n/bundle.l10n.zh-cn.json';
import manifest from '../../package.nls.zh-cn.json';
import { calling, useSession } from '../support/session';

describe('The packaged extension in Simplified Chinese', () => {
  const loupe = useSession({ chat: false, locale: 'zh-cn', files: { '菜单.txt': '绿茶 三元\n' } });

  it('speaks it in the manifest, the host and the panel, and asks the model in it', async () => {
    const { panel, server } = loupe;
    server.script(calling('read_file', { path: '菜单.txt' }), { text: '价格见 菜单.txt:1。' });
    await loupe.command(manifest['command.newChat']);
    await panel.getByRole('textbox', { name: strings.Message }).waitFor();
    await loupe.capture('chinese-empty');
    await loupe.button(strings['Analyze This Folder']).click();
    await panel.getByRole('link', { name: '菜单.txt:1' }).waitFor();
    assert.match(server.requests[0]!.messages[0]!.text, /分析/);
    await loupe.capture('chinese');
    await panel
      .getByRole('button', { name: strings.Stop, exact: true })
      .waitFor({ state: 'detached' });
    await loupe.command(manifest['command.undoRun']);
    await loupe.page.getByText(strings['There is nothing to undo.']).first().waitFor();
  });
});
