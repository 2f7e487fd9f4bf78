import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Dispatch } from '../state';

export function pixelsToEnd({ scrollHeight, scrollTop, clientHeight }: Element): number {
  return scrollHeight - scrollTop - clientHeight;
}

interface Following {
  log: RefObject<HTMLDivElement | null>;
  floor: RefObject<HTMLDivElement | null>;
  follow: (next: boolean) => void;
  /** Returns whether it is still following. */
  onScroll: () => boolean;
}

/**
 * Keeps the end in view until the user scrolls up. `loose` suspends that.
 *
 * When rows are dropped or the view grows, the browser scrolls up by itself, with the same event.
 * So the `floor` element holds the scroll position open until the next frame has found the new end.
 */
export function useFollowing(following: boolean, loose: boolean, dispatch: Dispatch): Following {
  const log = useRef<HTMLDivElement>(null);
  const floor = useRef<HTMLDivElement>(null);
  // Scrolling and resizing come in the same frame, sooner than new state could.
  const now = useRef({ following, loose, top: 0 }).current;
  now.loose = loose;

  const hold = (top: number) => (floor.current!.style.top = `${top}px`);
  const follow = (next: boolean) => {
    if (next !== now.following) dispatch({ type: 'follow', following: (now.following = next) });
  };
  const atEnd = (view: Element) => !now.loose && pixelsToEnd(view) < 1;
  const settle = () => {
    const view = log.current!;
    hold(0);
    if (atEnd(view)) follow(true);
    if (now.following && !now.loose) {
      view.scrollTop = view.scrollHeight;
      hold(view.scrollTop);
    }
    now.top = view.scrollTop;
  };
  const onScroll = () => {
    const view = log.current!;
    if (atEnd(view)) follow(true);
    else if (view.scrollTop <= now.top - 1) follow(false);
    now.top = view.scrollTop;
    return now.following;
  };

  useLayoutEffect(() => {
    now.following = following;
    // Measuring lays the page out, which an empty one can leave until it is drawn.
    if (following && !loose) settle();
  }, [following]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(settle);
    observer.observe(log.current!);
    observer.observe(log.current!.firstElementChild!);
    return () => observer.disconnect();
  }, []);
  return { log, floor, follow, onScroll };
}
