// Building and changing the document. Strings always become text nodes.

/** @typedef {Node | string} Child */

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} id
 */
export const byId = (id) => /** @type {T} */ (/** @type {unknown} */ (document.getElementById(id)));

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => SVGElement} */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @type {<T extends Element>(node: T, attributes: Attributes, children: Child[]) => T} */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/** @param {string} name of a symbol in index.html */
export function icon(name) {
  return svg('svg', { class: 'icon', 'aria-hidden': true }, svg('use', { href: `#i-${name}` }));
}

/** @type {(name: string, label: string, action: () => unknown) => HTMLButtonElement} */
export function iconButton(name, label, action) {
  const attributes = { class: `quiet ${name}`, 'aria-label': label, title: label };
  const button = html('button', attributes, icon(name));
  button.onclick = action;
  return button;
}

/**
 * Leaves equal text alone, which spares a layout and a screen reader's repeating it.
 * @type {(node: Node, text: string) => void}
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @type {(node: Element, pressed: boolean) => void} */
export const setPressed = (node, pressed) => node.setAttribute('aria-pressed', String(pressed));

/** @type {WeakMap<Element, string>} */
const builtFrom = new WeakMap();

/**
 * Gives `parent` one child for each item. A child whose item is as before stays in place, and so
 * keeps the focus or a drag.
 * @type {<T>(parent: Element, items: T[], build: (item: T) => Element) => void}
 */
export function showList(parent, items, build) {
  const keys = items.map((item) => JSON.stringify(item));
  for (const child of [...parent.children])
    if (!keys.includes(builtFrom.get(child) ?? '')) child.remove();
  keys.forEach((key, i) => {
    if (builtFrom.get(parent.children[i]) === key) return;
    const child = build(items[i]);
    builtFrom.set(child, key);
    parent.insertBefore(child, parent.children[i] ?? null);
  });
  while (parent.children.length > items.length) parent.lastElementChild?.remove();
}

/** @type {(url: string, name: string) => void} */
export const download = (url, name) => html('a', { href: url, download: name }).click();
