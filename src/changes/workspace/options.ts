import type { Permissions } from '../../common/permission';
import type { FileAccess } from '../../files/types';
import type { ToolContext } from '../../kernel/tool';
import type { EditRequest } from '../change';
import type { Origin } from '../journal/entries';
import type { Journals } from '../journals';

export interface WorkspaceOptions extends FileAccess {
  journals: Journals;
  origin: Origin;
  call: ToolContext;
  /** Whether the user has had a command running in a terminal since that time. */
  wasTerminalBusy?: (since: number) => boolean;
  policy: Permissions<EditRequest>;
}
