import type { Ask } from '../../common/question';
import type { FileAccess } from '../../files/types';
import type { ToolContext } from '../../kernel/tool';
import type { EditQuestion } from '../change';
import type { Origin } from '../journal/entries';
import type { Journals } from '../journals';

export interface WorkspaceOptions extends FileAccess {
  journals: Journals;
  origin: Origin;
  call: ToolContext;
  ask: Ask<EditQuestion>;
  permission: () => 'read-only' | 'ask' | 'auto';
  onAlways: () => void;
}
