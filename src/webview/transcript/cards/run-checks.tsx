import type { VNode } from 'preact';
import type { End } from '../rows';

export function RunChecks(_: { end: End }): VNode | null {
  return null;
}
