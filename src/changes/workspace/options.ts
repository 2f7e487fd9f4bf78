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
  /** What else is known to have been at work in the folders since that time. */
  findOtherWriter?: (since: number) => 'terminal' | 'job' | undefined;
  policy: Permissions<EditRequest>;
}
