/** Its own types need the browser's, which would let all host code use `window`. */
declare module '@mixmark-io/domino' {
  export interface Element {
    readonly nodeName: string;
    readonly parentNode: Element | null;
    readonly children: ArrayLike<Element>;
    readonly className: string;
    readonly textContent: string;
    getAttribute(name: string): string | null;
    setAttribute(name: string, value: string): void;
    querySelector(selector: string): Element | undefined;
    querySelectorAll(selector: string): ArrayLike<Element>;
    closest(selector: string): Element | null;
    contains(other: Element): boolean;
    before(text: string): void;
    after(text: string): void;
    remove(): void;
  }

  export interface Document extends Element {
    readonly title: string;
    readonly body: Element | null;
  }

  export function createDocument(html: string, force: true): Document;
}
