import type { ComponentChildren, VNode } from 'preact';

// The panel's controls speak to the panel's host, and bring all of its icons with them.

interface ToolProps {
  label: string;
  /** The markup of one of `ui/icons`. */
  icon?: string;
  pressed?: boolean;
  onClick: () => void;
}

export function Tool({ label, icon, pressed, onClick }: ToolProps): VNode {
  return (
    <button
      type="button"
      class={icon ? 'quiet square' : 'quiet'}
      {...(icon && { 'aria-label': label, title: label })}
      aria-pressed={pressed}
      onClick={onClick}
    >
      {icon ? <span class="icon" aria-hidden dangerouslySetInnerHTML={{ __html: icon }} /> : label}
    </button>
  );
}

interface RowProps {
  name: ComponentChildren;
  note?: string | number;
  title?: string;
  onClick: () => void;
}

export function Row({ name, note, title, onClick }: RowProps): VNode {
  return (
    <button type="button" class="map-row" title={title} onClick={onClick}>
      <span class="name">{name}</span> <span class="note">{note}</span>
    </button>
  );
}
