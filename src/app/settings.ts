import * as l10n from '@vscode/l10n';
import type { Settings } from '../conversation/services';
import type { ListSetting } from '../policy/decide';
import type { SettingsStore } from './host';
import { SETTINGS, type Definition, type SettingName, type SettingValue } from './settings-schema';

/** The settings, checked and with their defaults. They are read afresh at each call. */
export class Configuration {
  constructor(private readonly store: SettingsStore) {}

  /** Throws for a value that is not valid: a mistyped rule must not allow everything. */
  get<Name extends SettingName>(name: Name, { withWorkspace = true } = {}): SettingValue<Name> {
    const definition = SETTINGS[name] as Definition<SettingValue<Name>>;
    const check = (value: unknown) => {
      const parsed = definition.schema.safeParse(value);
      if (parsed.success) return parsed.data;
      throw new Error(l10n.t('The setting loupe.{0} is not valid. Correct or remove it.', name));
    };
    const { user, local, workspace } = this.store.read(name);
    const sides = [user, local].filter((value) => value !== undefined);
    return definition.choose({
      user: user === undefined ? definition.default : check(user),
      sides: () => (sides.length > 0 ? sides.map(check) : [definition.default]),
      workspace: () => (withWorkspace && workspace !== undefined ? check(workspace) : undefined),
    });
  }

  /** As the user wrote it, valid or not. */
  getUnchecked(name: SettingName): unknown {
    return this.store.read(name).user;
  }

  async set(name: SettingName, value: unknown): Promise<void> {
    await this.store.write(name, value);
  }

  add(name: ListSetting, items: string[]): Promise<void> {
    return this.set(name, [...new Set([...this.get(name), ...items])]);
  }

  /** What a run goes by. An untrusted workspace has no say in the prompt. */
  forRun(isTrusted: boolean): Settings {
    return {
      systemPrompt: this.get('systemPrompt', { withWorkspace: isTrusted }),
      maxSteps: this.get('maxSteps'),
      spendingCap: this.get('spendingCap'),
      tools: this.get('tools') ?? undefined,
      edits: this.get('edits'),
      commands: { allow: this.get('commands.allow'), deny: this.get('commands.deny') },
      sandbox: this.get('sandbox'),
      allowedTools: this.get('allowedTools'),
      allowedHosts: this.get('web.allow'),
      strategy: this.get('context.strategy'),
      otel: { endpoint: this.get('otel.endpoint'), content: this.get('otel.content') },
    };
  }
}
