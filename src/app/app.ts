import type { Host } from './host';
import { Project, type ProjectOptions } from './project';
import { Shared } from './shared';

export class App extends Shared {
  /** Any number can be open at once. Dispose of each when it is done with. */
  open(options: ProjectOptions): Project {
    return new Project(this, options);
  }
}

/** All of Loupe that needs no editor. Making it starts nothing and reads no file. */
export function createApp(host: Host): App {
  return new App(host);
}
