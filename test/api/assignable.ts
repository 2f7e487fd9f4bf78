import type * as Published from '../../api/loupe';
import type { RunEvent } from '../../src/kernel/events';
import type { Message } from '../../src/kernel/message';
import type { Provider, Reply, ReplyOptions, Request } from '../../src/kernel/provider';
import type { Outcome } from '../../src/kernel/scheduler';

/** Makes optional fields count too, as assignability alone would let one go missing. */
type Whole<T> = T extends AbortSignal | ((...args: never[]) => unknown)
  ? T
  : T extends object
    ? { [Key in keyof T]-?: Whole<T[Key]> }
    : T;

type Ours = Whole<[Provider, Request, Reply, ReplyOptions, Message, RunEvent, Outcome]>;
type Theirs = Whole<
  [
    Published.Provider,
    Published.Request,
    Published.Reply,
    Published.ReplyOptions,
    Published.Message,
    Published.RunEvent,
    Published.Outcome,
  ]
>;

export const publish = (ours: Ours): Theirs => ours;
export const accept = (theirs: Theirs): Ours => theirs;
