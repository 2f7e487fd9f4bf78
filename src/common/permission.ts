import type { ToolContext } from '../kernel/tool';

export interface Approval {
  wasAsked: boolean;
  /** The files of an edit that are denied all the same, each with its error. */
  except: Map<string, Error>;
  /** Stores the rule, if the user answered "always". */
  remember(): Promise<void>;
}

/** The policy, as a tool sees it. Both methods throw `Denied` for what is denied. */
export interface Permissions<Request> {
  /** Asks nobody. False if the user would be asked. */
  allows(request: Request): boolean;
  /** Asks the user if it must. */
  authorize(request: Request, call: ToolContext): Promise<Approval>;
}
