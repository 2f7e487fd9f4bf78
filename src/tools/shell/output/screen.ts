/* eslint-disable no-control-regex -- terminal codes are the subject here */

/** How far up a program can move the cursor. */
const ROWS = 100;
/** A longer line can no longer be redrawn from its start. */
const MAX_LINE_CHARS = 65_536;
const MAX_MOVE = 500;

const CODE =
  /\x1b\[([0-?]*)[ -/]*([@-~])|\x1b\]([^\x07\x1b\n]*)(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]|[\x00-\x08\x0a-\x1f\x7f]/g;
/** An escape code that the next chunk may complete. */
const UNFINISHED = /\x1b(?:\[[0-?]{0,64}[ -/]?|\][^\x07\x1b\n]{0,512}\x1b?|[ -/])?$/;

export interface ScreenListener {
  /** Text that has scrolled out of the cursor's reach. */
  onScroll: (text: string) => void;
  /** The content of an operating system command, `ESC ] … BEL`. */
  onMessage: (message: string) => void;
}

/**
 * The last lines of an output, as a terminal shows them. Unlike a terminal emulator it keeps tabs
 * and does not wrap, because the model copies what it reads into edits.
 */
export class Screen {
  private lines = [''];
  private row = 0;
  private column = 0;
  private unfinished = '';

  constructor(private readonly listener: ScreenListener) {}

  get text(): string {
    return this.lines.join('\n');
  }

  write(chunk: string): void {
    const whole = this.unfinished + chunk;
    this.unfinished = UNFINISHED.exec(whole.slice(-1024))?.[0] ?? '';
    const raw = whole.slice(0, whole.length - this.unfinished.length);
    let done = 0;
    for (const { 0: code, 1: parameter = '', 2: action, 3: message, index } of raw.matchAll(CODE)) {
      this.print(raw.slice(done, index));
      done = index + code.length;
      if (message !== undefined) this.listener.onMessage(message);
      else this.obey(action ?? code, Math.min(parseInt(parameter) || 0, MAX_MOVE));
    }
    this.print(raw.slice(done));
  }

  private print(text: string): void {
    if (!text) return;
    const line = (this.lines[this.row] ?? '').padEnd(this.column);
    const end = this.column + text.length;
    const start = this.column === line.length ? line : line.slice(0, this.column);
    this.lines[this.row] = start + text + (end < line.length ? line.slice(end) : '');
    this.column = end;
    if (end < MAX_LINE_CHARS) return;
    this.listener.onScroll(this.text);
    [this.lines, this.row, this.column] = [[''], 0, 0];
  }

  private obey(action: string, parameter: number): void {
    const count = parameter || 1;
    const { row, column } = this;
    switch (action) {
      case '\n':
        return this.move(row + 1, 0);
      case '\r':
        return this.move(row, 0);
      case '\b':
      case 'D':
        return this.move(row, column - count);
      case 'A':
        return this.move(row - count, column);
      case 'B':
        return this.move(row + count, column);
      case 'C':
        return this.move(row, column + count);
      case 'E':
        return this.move(row + count, 0);
      case 'F':
        return this.move(row - count, 0);
      case 'G':
        return this.move(row, count - 1);
      case 'K':
        return this.eraseInLine(parameter);
      case 'J':
        // Clearing the whole screen is ignored: a terminal keeps that text in its scrollback.
        if (parameter !== 0) return;
        this.lines.length = row + 1;
        return this.eraseInLine(0);
    }
  }

  private move(row: number, column: number): void {
    this.row = Math.max(row, 0);
    this.column = Math.max(column, 0);
    while (this.lines.length <= this.row) this.lines.push('');
    if (this.row < 2 * ROWS) return;
    this.listener.onScroll(`${this.lines.splice(0, this.row - ROWS).join('\n')}\n`);
    this.row = ROWS;
  }

  /** 0 erases from the cursor on, 1 up to it, and 2 all. */
  private eraseInLine(part: number): void {
    const line = this.lines[this.row] ?? '';
    const kept = [line.slice(0, this.column), line.slice(this.column + 1).padStart(line.length)];
    this.lines[this.row] = kept[part]?.replace(/^ +$/, '') ?? '';
  }
}
