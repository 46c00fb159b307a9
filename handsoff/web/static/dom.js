// Pages are functions from state to nodes, and `patch` makes the document match them.
// Text only ever becomes a text node: nothing here parses HTML.

const SVG = "http://www.w3.org/2000/svg";

/** `h("a.button.quiet", {href}, "Open")`. Children that are null, false or "" are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const first = children[0];
  const given = first?.constructor === Object && !first.isNode ? children.shift() : {};
  const props = { ...given, class: [...classes, given.class].filter(Boolean).join(" ") || null };
  return { isNode: true, tag: tag || "div", props, children: tidy(children) };
}

function tidy(children) {
  const kept = children.flat(Infinity).filter((child) => child || child === 0);
  return kept.map((child) => (child.isNode ? child : String(child)));
}

function setProp(element, name, value) {
  if (name === "key") return;
  if (name.startsWith("on") || name === "checked") element[name] = value ?? null;
  // The content security policy allows no style attribute, only styles set from a script.
  else if (name === "style") element.style.cssText = value ?? "";
  else if (value == null || (value === false && !name.startsWith("aria-")))
    element.removeAttribute(name);
  else element.setAttribute(name, value);
}

function update(element, node) {
  if (typeof node === "string") {
    if (element.data !== node) element.data = node;
    return;
  }
  if (element.node === node) return;
  const { value, ...props } = node.props;
  const before = element.node?.props ?? {};
  for (const name of new Set([...Object.keys(before), ...Object.keys(props)])) {
    if (name !== "value" && before[name] !== props[name]) setProp(element, name, props[name]);
  }
  element.node = node;
  place(element, node.children);
  // After the children, since a select can only take the value of an option that it has.
  if (value !== undefined && value !== before.value) element.value = value;
}

function create(parent, node) {
  if (typeof node === "string") return document.createTextNode(node);
  const drawn = node.tag === "svg" || parent.namespaceURI === SVG;
  return drawn ? document.createElementNS(SVG, node.tag) : document.createElement(node.tag);
}

const kindOf = (node) => (node?.isNode ? `${node.tag} ${node.props.key ?? ""}` : "text");

// Elements are kept where they can be, and with them the focus, the selection and the scroll.
function place(parent, nodes) {
  const spare = Map.groupBy(parent.childNodes, (child) => kindOf(child.node));
  const elements = nodes.map((node) => spare.get(kindOf(node))?.shift() ?? create(parent, node));
  for (const unused of [...spare.values()].flat()) unused.remove();
  let next = parent.firstChild;
  elements.forEach((element, n) => {
    if (element === next) next = next.nextSibling;
    else parent.insertBefore(element, next);
    update(element, nodes[n]);
  });
}

export function patch(parent, ...nodes) {
  const focused = document.activeElement;
  place(parent, tidy(nodes));
  if (focused?.isConnected && focused !== document.activeElement)
    focused.focus({ preventScroll: true });
}

let draw = () => {};
let isDue = false;

export function drawWith(callback) {
  draw = callback;
}

/** Draws at the next frame, once, however often it is called. */
export function redraw() {
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    isDue = false;
    draw();
  });
}
