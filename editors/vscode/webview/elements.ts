/** Builds and finds the parts of a page. Text is only ever a text node. */

export function classes(base: string, optional: Record<string, boolean>): string {
  return [base, ...Object.keys(optional).filter((name) => optional[name])].join(" ");
}

export function element(
  tag: string,
  attributes: Record<string, string | number>,
  ...children: (SVGElement | string)[]
): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

export function html(
  tag: string,
  attributes: Record<string, string | number>,
  ...children: (Element | string)[]
): HTMLElement {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

export function part(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}
