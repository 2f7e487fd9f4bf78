import { BUILT_IN_AGENTS, type Agent } from './agent';

export interface Skill {
  name: string;
  description: string;
  path: string;
}

/** What the workspace tells the agent. None of it grants anything. */
export interface Customizations {
  agents: Agent[];
  skills: Skill[];
  /** The `AGENTS.md` of each root. */
  instructions: { path: string; text: string }[];
  warnings: string[];
}

export function noCustomizations(): Customizations {
  return { agents: [...BUILT_IN_AGENTS], skills: [], instructions: [], warnings: [] };
}
