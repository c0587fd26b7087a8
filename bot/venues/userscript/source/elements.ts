// Making and reading HTML.

export type Child = Node | string | false | undefined | null;

/** `classes` are the script's own, without their prefix. Strings stay text, and empty children are left out. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  classes = '',
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.classList.add(...(classes.match(/\S+/g) ?? []).map((name) => `desirelines-${name}`));
  fillWith(made, ...children);
  return made;
}

export function fillWith(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

/** Parses HTML in a document of its own, where nothing loads or runs. */
export function parseHtml(html: string): HTMLElement {
  return new DOMParser().parseFromString(`<body>${html}`, 'text/html').body;
}

export function removeAll(parent: Element, selector: string): void {
  for (const node of parent.querySelectorAll(selector)) {
    node.remove();
  }
}
