import { findRipgrep } from '../files/search/find-ripgrep';
import { WorkspaceConsent } from './consent';
import { HeaderSecrets } from './headers';
import type { Host } from './host';
import { Models } from './models';
import { Plugins } from './plugins';
import { ProfileStore } from './profiles';
import { Configuration } from './settings';

/** What all the projects of a process share. */
export class Shared {
  readonly plugins = new Plugins();
  readonly configuration: Configuration;
  readonly headers: HeaderSecrets;
  readonly models: Models;
  readonly consent: WorkspaceConsent;
  private ripgrep?: Promise<string | undefined>;

  constructor(readonly host: Host) {
    this.configuration = new Configuration(host.settings);
    this.headers = new HeaderSecrets(host, this.configuration);
    const profiles = new ProfileStore(host, this.configuration, this.headers);
    this.models = new Models(profiles, this.headers, host.models);
    this.consent = new WorkspaceConsent(host);
  }

  findRipgrep(): Promise<string | undefined> {
    return (this.ripgrep ??= findRipgrep(this.host.appRoot, this.host.env.PATH ?? ''));
  }
}
